// The generator's command line.
#pragma once
#include <string>
#include <vector>

#include "targets/toolchain.hpp"

namespace cubex::detail::gen {

struct Options {
    std::string stem;  // the path of each output, up to ".hpp", ".cpp" or ".o"
    std::string name;  // of the namespace
    Toolchains targets;
    std::vector<std::string> compiler;
    std::filesystem::path cache;
    std::vector<std::string> tuning_files;
    unsigned jobs = 1;
    bool has_python = false;
    bool has_line_info = false;
    bool prints_ir = false;
    bool refuses_spills = false;
    bool compresses = false;  // whether the runtime could unpack it
    bool is_built_in = false;
    bool wants_help = false;
};

// Throws UserError.
Options parse_options(const std::vector<std::string>& arguments);

std::string help_text(const std::string& program);

}  // namespace cubex::detail::gen
