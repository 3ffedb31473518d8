#include "driver/outputs.hpp"

#include <set>

#include "ir/text.hpp"
#include "platform/files.hpp"
#include "platform/host_compiler.hpp"

namespace cubex::detail::gen {
namespace {

namespace fs = std::filesystem;

constexpr const char* listing_extension = ".listing";

fs::path folder_of(const Options& options) { return fs::absolute(path_of(options.stem)).parent_path(); }

void stage_sources(const KernelSet& set, const Staging& staging, std::set<std::string>& names) {
    for_each_variant(set.launchers, [&](const Variant& variant, bool /*is_step*/) {
        for (const Image& image : variant.images) {
            if (image.source.empty()) continue;
            const std::string& suffix = image.toolchain->about.source_suffix;
            std::string name = variant.kernel.name + suffix;
            for (int other = 1; !names.insert(name).second; ++other)
                name = concat(variant.kernel.name, '.', other, suffix);
            staging.write(name, image.source);
        }
    });
}

}  // namespace

std::string listing_path(const Options& options, const std::string& launcher) {
    const fs::path name = fs::path(options.name + ".cubex.src") / (launcher + listing_extension);
    const std::string whole = text_of((folder_of(options) / name).lexically_normal());
    return quote(whole) == concat('"', whole, '"') ? whole : text_of(name);
}

void write_outputs(const KernelSet& set, std::span<const Listing> listings, const Options& options) {
    const Staging staging(folder_of(options));
    const Bodies bodies = emit_bodies(set, set.name + ".cubex.hpp");
    std::set<std::string> sources{"report.txt"};
    staging.write("report.txt", emit_report(set));
    staging.write("hpp", emit_header(set));
    staging.write("cpp", bodies.source);
    if (options.has_python) {
        const PythonModule module = emit_python(set);
        staging.write("python.cpp", module.source);
        staging.write("pyi", module.stubs);
    }
    stage_sources(set, staging, sources);
    for (const Listing& listing : listings)
        staging.write(*sources.insert(text_of(path_of(listing.path).filename())).first, listing.text);
    HostCompiler(options.compiler, staging).gather(bodies.contents, staging, "o");

    const fs::path readable = path_of(options.stem + ".src");
    fs::create_directory(readable);
    for (const fs::directory_entry& entry : fs::directory_iterator(readable)) {
        const fs::path& old = entry.path();
        if ((is_readable_source(old.filename()) || old.extension() == listing_extension) &&
            !sources.contains(text_of(old.filename())))
            fs::remove(old);
    }
    for (const std::string& name : sources) staging.publish(name, readable / name);
    if (options.has_python) {
        staging.publish("python.cpp", path_of(options.stem + ".python.cpp"));
        staging.publish("pyi", folder_of(options) / (set.name + ".pyi"));
    }
    for (const char* kind : {"o", "cpp", "hpp"}) staging.publish(kind, path_of(concat(options.stem, '.', kind)));
}

}  // namespace cubex::detail::gen
