#include "platform/host_compiler.hpp"

#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "platform/coff.hpp"
#include "platform/process.hpp"

namespace cubex::detail::gen {
namespace {

// Returns what the command printed.
std::string run(std::vector<std::string> command, const std::vector<std::string>& more, const Staging& staging) {
    command.insert(command.end(), more.begin(), more.end());
    const Ending ending = run_program(command, staging, "log");
    if (ending.failure_to_start) {
        throw UserError(concat("cannot run the C++ compiler ",
                               quote(command[0]),
                               " (",
                               ending.failure_to_start.message(),
                               "): name one with --cxx"));
    }
    std::string printed = read_file(staging.path("log")).value_or("");
    if (!ending.succeeded)
        throw UserError(concat("the C++ compiler ", quote(command[0]), " failed:\n", printed.substr(0, 4000)));
    return printed;
}

std::string assembly(ObjectFormat format, const Contents& contents, const std::string& code_file) {
    const std::string symbol = (format == ObjectFormat::mach_o ? "_" : "") + contents.symbol;
    const std::string bytes = concat(".balign 16\n.globl ", symbol, '\n', symbol, ": .incbin ", quote(code_file), '\n');
    if (format == ObjectFormat::coff) return ".section .rdata,\"dr\"\n" + bytes;
    if (format == ObjectFormat::mach_o) return ".section __TEXT,__const\n" + bytes;
    const std::string lines[] = {".section .rodata." + symbol + ",\"a\"",
                                 ".hidden " + symbol,
                                 ".type " + symbol + ",%object",
                                 concat(".size ", symbol, ',', contents.code.size()),
                                 bytes + ".section .note.GNU-stack,\"\",%progbits\n"};
    return join(lines, "\n");
}

}  // namespace

HostCompiler::HostCompiler(std::vector<std::string> command, const Staging& staging)
    : command_(std::move(command)), version_(run(command_, {"--version"}, staging)) {
    staging.write("empty.cpp", "");
    macros_ = run(command_, {"-E", "-dM", argument_for(staging, "empty.cpp")}, staging);
}

std::string HostCompiler::identity(const std::vector<std::string>& flags) const {
    return concat(version_, join(command_, " "), ' ', join(flags, " "));
}

bool HostCompiler::defines(std::string_view macro) const {
    return macros_.find(concat("#define ", macro, ' ')) != std::string::npos;
}

ObjectFormat HostCompiler::format() const {
    return defines("_WIN32") ? ObjectFormat::coff : defines("__APPLE__") ? ObjectFormat::mach_o : ObjectFormat::elf;
}

std::vector<std::string> HostCompiler::linking_flags() const {
    if (format() == ObjectFormat::elf) return {"-fPIC", "-fvisibility=hidden"};
    // That table holds the numbers of symbols, which change as objects are joined.
    if (format() == ObjectFormat::coff && defines("__clang__")) return {"-fno-addrsig"};
    // Apple's linker would make a hidden symbol local as it joins the objects.
    return {};
}

std::string HostCompiler::translate(const std::string& file, const std::string& source, std::vector<std::string> flags,
                                    const Staging& staging) const {
    staging.write(file, source);
    flags.insert(flags.end(), {"-c", argument_for(staging, file), "-o", argument_for(staging, "made.o")});
    run(command_, flags, staging);
    return read_file(staging.path("made.o")).value();
}

std::string HostCompiler::compile(const std::string& source, const std::vector<std::string>& flags,
                                  const Staging& staging) const {
    return translate("kernel.cpp", source, flags, staging);
}

void HostCompiler::gather(const Contents& contents, const Staging& staging, const std::string& name) const {
    staging.write("code", contents.code);
    const std::string code =
        translate("code.s", assembly(format(), contents, argument_for(staging, "code")), {}, staging);
    std::vector<const std::string*> objects = contents.objects;
    objects.push_back(&code);
    if (objects.size() == 1) return staging.write(name, code);
    if (format() == ObjectFormat::coff) return staging.write(name, join_coff(objects));

    std::vector<std::string> words{"-r", "-nostdlib", "-o", argument_for(staging, name)};
    for (std::size_t i = 0; i < objects.size(); ++i) {
        staging.write(concat(i, ".o"), *objects[i]);
        words.push_back(argument_for(staging, concat(i, ".o")));
    }
    run(command_, words, staging);
}

}  // namespace cubex::detail::gen
