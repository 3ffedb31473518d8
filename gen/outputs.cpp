#include "outputs.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <set>

#include "files.hpp"
#include "ir/errors.hpp"
#include "ir/text.hpp"

namespace cubex::detail::gen {
namespace {

namespace fs = std::filesystem;

void run(std::vector<std::string> command) {
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& argument : command) arguments.push_back(argument.data());
    arguments.push_back(nullptr);

    pid_t child = 0;
    int status = 0;
    if (const int error = posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ)) {
        throw UserError(concat("cannot run the C++ compiler ",
                               quote(command[0]),
                               " (",
                               std::generic_category().message(error),
                               "): name one with --cxx"));
    }
    if (waitpid(child, &status, 0) != child || status != 0)
        throw UserError(concat(quote(command[0]), " could not make the object file"));
}

void assemble(const Bodies& bodies, const Staging& staging, std::vector<std::string> command) {
    const std::string& symbol = bodies.symbol;
    staging.write("code", bodies.code);
    staging.write("code.s",
                  concat(".section .rodata.",
                         symbol,
                         ",\"a\"\n.balign 16\n.globl ",
                         symbol,
                         "\n.hidden ",
                         symbol,
                         "\n.type ",
                         symbol,
                         ",%object\n",
                         ".size ",
                         symbol,
                         ',',
                         bodies.code.size(),
                         '\n',
                         symbol,
                         ":\n.incbin ",
                         quote(staging.path("code").string()),
                         "\n.section .note.GNU-stack,\"\",%progbits\n"));
    command.insert(command.end(), {"-c", staging.path("code.s"), "-o", staging.path("o")});
    run(command);
}

void stage_sources(const std::vector<Launcher>& launchers, const Staging& staging, std::set<std::string>& names) {
    for (const Launcher& launcher : launchers) {
        for (const Variant& variant : launcher.variants) {
            for (const Image& image : variant.images) {
                if (image.source.empty()) continue;
                const std::string kind = image.target.format == TargetName::Format::spirv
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
    std::set<std::string> sources;
    staging.write("hpp", emit_header(set));
    staging.write("cpp", bodies.source);
    stage_sources(set.launchers, staging, sources);
    assemble(bodies, staging, options.compiler);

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
