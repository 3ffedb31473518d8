// This program's command line, and the programs that it runs. All text is in UTF-8.
#pragma once
#include <string>
#include <system_error>
#include <vector>

#include "platform/files.hpp"

namespace cubex::detail::gen {

std::vector<std::string> command_line(int argc, const char* const* argv);

// What a program that is run for `staging` calls a file of it.
std::string argument_for(const Staging& staging, const std::string& name);

struct Ending {
    std::error_code failure_to_start{};
    bool succeeded = false;
};

// Looks for the program on PATH, and waits for it. All that it prints goes to the staged file `log`.
Ending run_program(std::vector<std::string> command, const Staging& staging, const std::string& log);

}  // namespace cubex::detail::gen
