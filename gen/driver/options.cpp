#include "driver/options.hpp"

#include <algorithm>
#include <charconv>

#include <thread>
#include "config.hpp"
#include "driver/names.hpp"
#include "ir/errors.hpp"
#include "ir/text.hpp"

namespace cubex::detail::gen {
namespace {

// Each NVRTC holds about 100 MB, and Ninja may be running several generators.
constexpr unsigned max_default_jobs = 8;

std::vector<std::string> split(std::string_view list) {
    std::vector<std::string> items;
    for (std::size_t end = 0; !list.empty(); list.remove_prefix(std::min(end + 1, list.size()))) {
        end = std::min(list.find(','), list.size());
        items.emplace_back(list.substr(0, end));
    }
    return items;
}

unsigned parse_jobs(const std::string& text) {
    unsigned jobs = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), jobs).ptr == text.data() + text.size() && jobs > 0)
        return jobs;
    throw UserError(concat("--jobs takes a positive number, and was given ", quote(text)));
}

void take_outputs(Options& options, std::vector<std::string> outputs) {
    std::ranges::sort(outputs);
    const std::size_t mark = outputs.empty() ? std::string::npos : outputs[0].rfind(".cubex.");
    const std::string stem = mark == std::string::npos ? "" : outputs[0].substr(0, mark) + ".cubex";
    std::vector wanted{stem + ".cpp", stem + ".hpp", stem + ".o"};
    options.has_python = outputs.size() > wanted.size() && !stem.empty();
    if (options.has_python) wanted.insert(wanted.end(), {stem + ".python.cpp", outputs[0].substr(0, mark) + ".pyi"});
    if (outputs != wanted || stem.empty()) {
        throw UserError(
            "the generator takes three outputs in one folder: NAME.cubex.hpp, NAME.cubex.cpp and NAME.cubex.o; and for "
            "Python two more, NAME.cubex.python.cpp and NAME.pyi. --help says more");
    }
    const std::size_t first = stem.size() - text_of(path_of(stem).filename()).size();
    options.stem = stem;
    options.name = stem.substr(first, mark - first);
    check_namespace_name(options.name);
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
    Options options;
    options.compiler = {CUBEX_COMPILER};
    options.compresses = CUBEX_COMPRESSES;
    options.jobs = std::clamp(std::thread::hardware_concurrency(), 1U, max_default_jobs);
    std::string targets = CUBEX_TARGETS;
    std::vector<std::string> outputs;
    for (auto at = arguments.begin(); at != arguments.end(); ++at) {
        const std::size_t equals = at->find('=');
        const std::string flag = at->substr(0, equals);
        const auto value = [&] {
            if (equals != std::string::npos) return at->substr(equals + 1);
            if (++at == arguments.end()) throw UserError(flag + " needs a value");
            return *at;
        };
        if (*at == "--help" || *at == "-h") {
            options.wants_help = true;
            return options;
        }
        if (!at->starts_with('-')) {
            outputs.push_back(*at);
        } else if (flag == "--targets") {
            targets = value();
        } else if (flag == "--cache") {
            options.cache = path_of(value());
        } else if (flag == "--tuning") {
            options.tuning_files.push_back(value());
        } else if (flag == "--jobs") {
            options.jobs = parse_jobs(value());
        } else if (flag == "--cxx") {
            options.compiler = {value()};
        } else if (*at == "--no-spills") {
            options.refuses_spills = true;
        } else if (*at == "--line-info") {
            options.has_line_info = true;
        } else if (*at == "--built-in") {
            options.is_built_in = true;
        } else if (*at == "--print-ir") {
            options.prints_ir = true;
        } else {
            throw UserError(concat("there is no option ", quote(*at), ". --help lists them"));
        }
    }
    take_outputs(options, outputs);
    options.targets = open_toolchains(split(targets));
    if (options.cache.empty()) options.cache = path_of(options.stem + ".cache");
    return options;
}

std::string help_text(const std::string& program) {
    return concat("usage: ",
                  program,
                  R"( [OPTIONS] NAME.cubex.hpp NAME.cubex.cpp NAME.cubex.o [NAME.cubex.python.cpp NAME.pyi]

Compiles this program's kernels, and writes their launchers in namespace NAME. Their
sources go in the folder NAME.cubex.src, for reading, with a report.txt of what each costs.
The last two outputs are the source of a Python module, for nanobind, and its type stubs.
A file is written only if it changes.

  --targets LIST   what to compile for, with commas (default: )",
                  CUBEX_TARGETS,
                  ")\n",
                  help_for_targets(std::string(21, ' ')),
                  R"(  --cache FOLDER   where to keep compiled kernels between runs (default: NAME.cubex.cache)
  --tuning FILE    tuning results to embed; it may be repeated
  --jobs N         how many kernels to compile at once (default: the cores, up to )",
                  max_default_jobs,
                  R"()
  --cxx PROGRAM    the C++ compiler for native code (default: the one that built the runtime)
  --no-spills      fail if a kernel spills registers, or if its compiler warns that it has lost speed
  --line-info      write a listing of each launcher's kernels, and lead profilers and debuggers to its lines
  --print-ir       print each kernel after every pass
  --built-in       for cubex's own runtime: give the launchers' tables, and leave Device::best() unaware of the set
  -h, --help       print this
)");
}

}  // namespace cubex::detail::gen
