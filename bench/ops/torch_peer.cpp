#include "ops/torch_peer.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <stdexcept>
#include <utility>

#include "common/settings.hpp"

namespace peer {
namespace {

// The script lies beside the program, and ends when its input does.
int start() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return -1;
    std::string python(cubex::detail::setting("CUBEX_BENCH_PYTHON"));
    if (python.empty()) python = "python3";
    std::string script = std::filesystem::read_symlink("/proc/self/exe").replace_filename("torch_peers.py");
    std::array<char*, 3> arguments{python.data(), script.data(), nullptr};

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
    pid_t child = 0;
    posix_spawnp(&child, python.c_str(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    return ends[0];
}

bool ask(const std::string& request) {
    static const int channel = start();
    const std::string line = request + '\n';
    if (send(channel, line.data(), line.size(), MSG_NOSIGNAL) < 0) return false;
    for (char letter = 0; letter != '\n';) {
        if (read(channel, &letter, 1) != 1) return false;
    }
    return true;
}

}  // namespace

std::optional<bench::Contender> torch(const std::string& request) {
    if (!ask(request)) return {};
    const auto queued = std::make_shared<int>(0);
    return bench::Contender{[=] { ++*queued; },
                            [=] {
                                if (!ask(std::to_string(std::exchange(*queued, 0))))
                                    throw std::runtime_error("PyTorch has stopped");
                            }};
}

}  // namespace peer
