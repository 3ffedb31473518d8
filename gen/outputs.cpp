#include "outputs.hpp"

#include <set>

#include "files.hpp"
#include "ir/text.hpp"
#include "tools/host_compiler.hpp"

namespace cubex::detail::gen {
namespace {

namespace fs = std::filesystem;

void stage_sources(const std::vector<Launcher>& launchers, const Staging& staging, std::set<std::string>& names) {
    for (const Launcher& launcher : launchers) {
        for (const Variant& variant : launcher.variants) {
            for (const Image& image : variant.images) {
                if (image.source.empty()) continue;
                const std::string kind = image.target.format == ImageFormat::spirv
                                             ? ".spvasm"
                                             : concat('.', image.target.text, image.target.is_cuda() ? ".cu" : ".cpp");
                std::string name = variant.kernel.name + kind;
                for (int other = 1; !names.insert(name).second; ++other)
                    name = concat(variant.kernel.name, '.', other, kind);
                staging.write(name, image.source);
            }
            stage_sources(variant.steps, staging, names);
        }
    }
}

}  // namespace

void write_outputs(const KernelSet& set, const Options& options) {
    const Staging staging(fs::absolute(options.stem).parent_path());
    const Bodies bodies = emit_bodies(set, set.name + ".cubex.hpp");
    std::set<std::string> sources{"report.txt"};
    staging.write("report.txt", emit_report(set));
    staging.write("hpp", emit_header(set));
    staging.write("cpp", bodies.source);
    stage_sources(set.launchers, staging, sources);
    HostCompiler(options.compiler, staging).gather(bodies, staging, "o");

    const fs::path readable = options.stem + ".src";
    fs::create_directory(readable);
    for (const fs::directory_entry& entry : fs::directory_iterator(readable)) {
        const fs::path& old = entry.path();
        if ((old.extension() == ".cu" || old.extension() == ".cpp" || old.extension() == ".spvasm") &&
            !sources.contains(old.filename()))
            fs::remove(old);
    }
    for (const std::string& name : sources) staging.publish(name, readable / name);
    for (const char* kind : {"o", "cpp", "hpp"}) staging.publish(kind, concat(options.stem, '.', kind));
}

}  // namespace cubex::detail::gen
