// The generator's main.
#include <algorithm>
#include <cfenv>
#include <cstdio>
#include <cubex/ir/exports.hpp>
#include <set>

#include "compile.hpp"
#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "names.hpp"
#include "outputs.hpp"
#include "tools/tools.hpp"
#include "tuning.hpp"
#include "variants.hpp"

namespace cubex::detail {
namespace gen {
namespace {

std::vector<TargetName> platforms_of(const std::vector<Launcher>& launchers, std::vector<TargetName> targets) {
    std::erase_if(targets, [&](const TargetName& target) {
        const auto runs = [&](const Launcher& launcher) { return std::ranges::count(launcher.runs_on, target) != 0; };
        const auto lacks = [&](const Launcher& launcher) { return std::ranges::count(launcher.lacks, target) != 0; };
        return target.format == ImageFormat::ir || std::ranges::none_of(launchers, runs) ||
               std::ranges::any_of(launchers, lacks);
    });
    return targets;
}

// `trees` outlives an error, which may point into one.
void generate(const Options& options, std::initializer_list<Item> items, std::deque<Tree>& trees) {
    KernelSet set{options.name, {}, {}};
    for (const Item& item : items) {
        if (item.launcher.kernels != nullptr) continue;
        check_host_type(item.host_type);
        set.named_types.push_back({item.host_type.type, item.host_type.name, item.host_type.header});
    }
    std::set<std::string> names;
    for (const Item& item : items) {
        if (item.launcher.kernels == nullptr) continue;
        const std::string name = item.launcher.name != nullptr ? item.launcher.name : "";
        check_name(name, "the launcher");
        if (!names.insert(name).second)
            throw UserError(concat("two launchers are named ", name, ": give all the kernels to one"));
        const std::vector<Exported> kernels = flatten(trees.emplace_back(parse(item.launcher.kernels)));
        if (kernels.empty()) throw UserError(concat("the launcher ", name, " has no kernel"));
        for (Launcher& overload : make_overloads(name, kernels, set.named_types, options))
            set.launchers.push_back(std::move(overload));
    }
    set.platforms = platforms_of(set.launchers, options.targets);
    set.cuda_version = cuda_version();
    attach_tuning(set, options.tuning_files);
    compile_images(set, options);
    write_outputs(set, options);
}

int report(int status, const std::string& message) {
    std::fputs(concat("cubex: ", message, '\n').c_str(), stderr);
    return status;
}

}  // namespace
}  // namespace gen

int run_generator(int argc, const char* const* argv, std::initializer_list<Item> items) {
    using namespace gen;
    // A program that is linked with -ffast-math starts with subnormals flushed to zero.
    std::fesetenv(FE_DFL_ENV);
    std::deque<Tree> trees;
    try {
        const Options options = parse_options({argv + 1, argv + argc});
        if (options.wants_help) {
            std::fputs(help_text(argv[0]).c_str(), stdout);
        } else {
            gen::generate(options, items, trees);
        }
        return 0;
    } catch (const UserError& error) {
        return report(1, error.what() + (error.statement != nullptr ? "\n    " + spell(*error.statement) : ""));
    } catch (const InternalError& error) {
        return report(2, concat("this is a bug in cubex, and not in the kernel: ", error.what()));
    } catch (const std::exception& error) {
        return report(1, error.what());
    }
}

}  // namespace cubex::detail
