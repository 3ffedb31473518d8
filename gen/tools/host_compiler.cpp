#include "tools/host_compiler.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "config.hpp"
#include "ir/errors.hpp"
#include "ir/text.hpp"

namespace cubex::detail::gen {
namespace {

// Of a kernel's source. They keep the compiler's time in proportion to it.
constexpr int most_threaded_lines = 1000;
constexpr int most_vectorised_lines = 12'000;

// Returns what the command printed.
std::string run(std::vector<std::string> command, std::initializer_list<std::string> more, const Staging& staging) {
    command.insert(command.end(), more);
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& argument : command) arguments.push_back(argument.data());
    arguments.push_back(nullptr);

    const std::string log = staging.path("log");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions,
                                     STDOUT_FILENO,
                                     log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC,
                                     S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        throw UserError(concat("cannot run the C++ compiler ",
                               quote(command[0]),
                               " (",
                               std::generic_category().message(error),
                               "): name one with --cxx"));
    }
    int status = 0;
    const bool succeeded = waitpid(child, &status, 0) == child && status == 0;
    std::string printed = read_file(log).value_or("");
    if (!succeeded)
        throw UserError(concat("the C++ compiler ", quote(command[0]), " failed:\n", printed.substr(0, 4000)));
    return printed;
}

std::string assembly(const Bodies& bodies, const std::string& code_file) {
    const std::string& symbol = bodies.symbol;
    const std::string lines[] = {".section .rodata." + symbol + ",\"a\"",
                                 ".balign 16",
                                 ".globl " + symbol,
                                 ".hidden " + symbol,
                                 ".type " + symbol + ",%object",
                                 concat(".size ", symbol, ',', bodies.code.size()),
                                 symbol + ": .incbin " + quote(code_file),
                                 ".section .note.GNU-stack,\"\",%progbits\n"};
    return join(lines, "\n");
}

}  // namespace

HostCompiler::HostCompiler(std::vector<std::string> command, const Staging& staging)
    : command_(std::move(command)), version_(run(command_, {"--version"}, staging)) {}

std::string HostCompiler::identity(const Image& image) const { return version_ + join(command_for(image), " "); }

std::vector<std::string> HostCompiler::command_for(const Image& image) const {
    std::vector<std::string> command = command_;
    // The passes leave little for -O2 to gain, and on a long kernel g++ takes up to ten times as long with it.
    command.insert(command.end(),
                   {"-std=c++20",
                    "-O1",
                    "-ftree-vectorize",
                    "-fno-tree-slp-vectorize",
                    "-fPIC",
                    "-fvisibility=hidden",
                    "-fno-exceptions",
                    "-fno-strict-aliasing",
                    "-ffp-contract=off",
                    "-fno-math-errno",
                    "-fno-trapping-math",
                    "-w",
                    "-DCUBEX_ENTRY=" + image.entry,
                    CUBEX_CPU_FLAGS});
    const auto lines = std::ranges::count(image.source, '\n');
    const auto level = static_cast<CpuLevel>(image.target.architecture);
    bool vectorises = lines <= most_vectorised_lines;
#ifdef __x86_64__
    // Few processors lack AVX2, so their code is not worth the time that it takes to vectorise.
    vectorises = vectorises && level != CpuLevel::baseline;
#endif
    if (version_.find("clang") == std::string::npos) {
        // A cube's size seldom leaves much of a remainder.
        command.insert(command.end(), {"-fvect-cost-model=dynamic", "--param=vect-epilogues-nomask=0"});
        // These two take quadratic time or worse over many bounds checks, and over many loops.
        if (vectorises && lines > most_threaded_lines)
            command.insert(command.end(), {"-fno-tree-reassoc", "-fno-thread-jumps"});
    }
    if (!vectorises) command.insert(command.end(), {"-Og", "-fno-tree-vectorize"});
    if (level == CpuLevel::avx2) command.emplace_back("-march=x86-64-v3");
    if (level == CpuLevel::avx512) command.insert(command.end(), {"-march=x86-64-v4", "-mprefer-vector-width=512"});
    return command;
}

std::string HostCompiler::compile(const Image& image, const Staging& staging) const {
    staging.write("kernel.cpp", image.source);
    run(command_for(image), {"-c", staging.path("kernel.cpp"), "-o", staging.path("kernel.o")}, staging);
    return read_file(staging.path("kernel.o")).value();
}

void HostCompiler::gather(const Bodies& bodies, const Staging& staging, const std::string& name) const {
    staging.write("code", bodies.code);
    staging.write("code.s", assembly(bodies, staging.path("code")));
    run(command_, {"-c", staging.path("code.s"), "-o", staging.path("code.o")}, staging);

    std::vector<std::string> command = command_;
    for (std::size_t i = 0; i < bodies.objects.size(); ++i) {
        staging.write(concat(i, ".o"), *bodies.objects[i]);
        command.push_back(staging.path(concat(i, ".o")));
    }
    run(command, {staging.path("code.o"), "-r", "-nostdlib", "-o", staging.path(name)}, staging);
}

}  // namespace cubex::detail::gen
