#include "platform/host_compiler.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "ir/errors.hpp"
#include "ir/text.hpp"

namespace cubex::detail::gen {
namespace {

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

std::string assembly(const Contents& contents, const std::string& code_file) {
    const std::string& symbol = contents.symbol;
    const std::string lines[] = {".section .rodata." + symbol + ",\"a\"",
                                 ".balign 16",
                                 ".globl " + symbol,
                                 ".hidden " + symbol,
                                 ".type " + symbol + ",%object",
                                 concat(".size ", symbol, ',', contents.code.size()),
                                 symbol + ": .incbin " + quote(code_file),
                                 ".section .note.GNU-stack,\"\",%progbits\n"};
    return join(lines, "\n");
}

}  // namespace

HostCompiler::HostCompiler(std::vector<std::string> command, const Staging& staging)
    : command_(std::move(command)), version_(run(command_, {"--version"}, staging)) {}

std::string HostCompiler::identity(const std::vector<std::string>& flags) const {
    return concat(version_, join(command_, " "), ' ', join(flags, " "));
}

bool HostCompiler::is_clang() const { return version_.find("clang") != std::string::npos; }

std::string HostCompiler::compile(const std::string& source, const std::vector<std::string>& flags,
                                  const Staging& staging) const {
    staging.write("kernel.cpp", source);
    std::vector<std::string> command = command_;
    command.insert(command.end(), flags.begin(), flags.end());
    run(command, {"-c", staging.path("kernel.cpp"), "-o", staging.path("kernel.o")}, staging);
    return read_file(staging.path("kernel.o")).value();
}

void HostCompiler::gather(const Contents& contents, const Staging& staging, const std::string& name) const {
    staging.write("code", contents.code);
    staging.write("code.s", assembly(contents, staging.path("code")));
    run(command_, {"-c", staging.path("code.s"), "-o", staging.path("code.o")}, staging);

    std::vector<std::string> command = command_;
    for (std::size_t i = 0; i < contents.objects.size(); ++i) {
        staging.write(concat(i, ".o"), *contents.objects[i]);
        command.push_back(staging.path(concat(i, ".o")));
    }
    run(command, {staging.path("code.o"), "-r", "-nostdlib", "-o", staging.path(name)}, staging);
}

}  // namespace cubex::detail::gen
