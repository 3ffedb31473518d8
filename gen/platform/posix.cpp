// All that the generator asks of Linux and macOS.
#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "platform/process.hpp"

#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())
#endif

namespace cubex::detail::gen {

std::vector<std::string> command_line(int argc, const char* const* argv) { return {argv, argv + argc}; }

std::string argument_for(const Staging& staging, const std::string& name) { return staging.path(name); }

Ending run_program(std::vector<std::string> command, const Staging& staging, const std::string& log) {
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& argument : command) arguments.push_back(argument.data());
    arguments.push_back(nullptr);

    const std::string file = staging.path(log);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions,
                                     STDOUT_FILENO,
                                     file.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC,
                                     S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) return {{error, std::generic_category()}};
    int status = 0;
    if (waitpid(child, &status, 0) != child) return {};
    // POSIX lets a failure to start be told only so.
    if (WIFEXITED(status) && WEXITSTATUS(status) == 127 && std::filesystem::is_empty(file))
        return {std::make_error_code(std::errc::no_such_file_or_directory)};
    return {.succeeded = status == 0};
}

}  // namespace cubex::detail::gen
