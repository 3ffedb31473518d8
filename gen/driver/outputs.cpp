#include "driver/outputs.hpp"

#include <set>

#include "ir/text.hpp"
#include "platform/files.hpp"
#include "platform/host_compiler.hpp"

namespace cubex::detail::gen {
namespace {

namespace fs = std::filesystem;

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

void write_outputs(const KernelSet& set, const Options& options) {
    const Staging staging(fs::absolute(options.stem).parent_path());
    const Bodies bodies = emit_bodies(set, set.name + ".cubex.hpp");
    std::set<std::string> sources{"report.txt"};
    staging.write("report.txt", emit_report(set));
    staging.write("hpp", emit_header(set));
    staging.write("cpp", bodies.source);
    stage_sources(set, staging, sources);
    HostCompiler(options.compiler, staging).gather(bodies.contents, staging, "o");

    const fs::path readable = options.stem + ".src";
    fs::create_directory(readable);
    for (const fs::directory_entry& entry : fs::directory_iterator(readable)) {
        const fs::path& old = entry.path();
        if (is_readable_source(old.filename()) && !sources.contains(old.filename())) fs::remove(old);
    }
    for (const std::string& name : sources) staging.publish(name, readable / name);
    for (const char* kind : {"o", "cpp", "hpp"}) staging.publish(kind, concat(options.stem, '.', kind));
}

}  // namespace cubex::detail::gen
