// The generator's main.
#include <algorithm>
#include <cfenv>
#include <cstdio>
#include <cubex/ir/exports.hpp>
#include <set>

#include "driver/bundles.hpp"
#include "driver/compile.hpp"
#include "driver/names.hpp"
#include "driver/outputs.hpp"
#include "driver/tuning.hpp"
#include "driver/variants.hpp"
#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "platform/process.hpp"

namespace cubex::detail {
namespace gen {
namespace {

std::vector<const Toolchain*> platforms_of(const std::vector<Launcher>& launchers, const Toolchains& targets) {
    std::vector<const Toolchain*> platforms;
    for (const auto& target : targets) {
        const auto runs = [&](const Launcher& launcher) {
            return std::ranges::count(launcher.runs_on, target.get()) != 0;
        };
        const auto lacks = [&](const Launcher& launcher) {
            return std::ranges::count(launcher.lacks, target.get()) != 0;
        };
        if (target->about.is_device && std::ranges::any_of(launchers, runs) && std::ranges::none_of(launchers, lacks))
            platforms.push_back(target.get());
    }
    return platforms;
}

// `trees` outlives an error, which may point into one.
void generate(const Options& options, std::initializer_list<Item> items, std::deque<Tree>& trees) {
    KernelSet set{options.name, {}, {}};
    set.is_built_in = options.is_built_in;
    for (const Item& item : items) {
        if (item.launcher.kernels != nullptr) continue;
        check_host_type(item.host_type);
        set.named_types.push_back({item.host_type.type, item.host_type.name, item.host_type.header});
    }
    std::set<std::string> names;
    std::vector<Listing> listings;
    for (const Item& item : items) {
        if (item.launcher.kernels == nullptr) continue;
        const std::string name = item.launcher.name != nullptr ? item.launcher.name : "";
        check_name(name, "the launcher");
        if (!names.insert(name).second)
            throw UserError(concat("two launchers are named ", name, ": give all the kernels to one"));
        std::vector<Exported> kernels;
        for (const Member& member : std::span(item.launcher.kernels, item.launcher.count))
            kernels.push_back(flatten(trees.emplace_back(parse(member.tokens)), member.flags).at(0));
        if (options.has_line_info) {
            Listing& listing = listings.emplace_back(Listing{intern(listing_path(options, name))});
            std::for_each(trees.end() - std::ssize(kernels), trees.end(), [&](Tree& tree) { listing.add(tree); });
        }
        if (kernels.empty()) throw UserError(concat("the launcher ", name, " has no kernel"));
        for (Launcher& overload : make_overloads(name, kernels, set.named_types, options))
            set.launchers.push_back(std::move(overload));
    }
    set.platforms = platforms_of(set.launchers, options.targets);
    attach_tuning(set, options.tuning_files);
    compile_images(set, options);
    if (options.compresses) bundle_images(set);
    write_outputs(set, listings, options);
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
        const std::vector<std::string> words = command_line(argc, argv);
        const Options options = parse_options({words.begin() + 1, words.end()});
        if (options.wants_help) {
            std::fputs(help_text(words[0]).c_str(), stdout);
        } else {
            gen::generate(options, items, trees);
        }
        return 0;
    } catch (const UserError& error) {
        return report(1, spell(error));
    } catch (const InternalError& error) {
        return report(2, concat("this is a bug in cubex, and not in the kernel: ", error.what()));
    } catch (const std::exception& error) {
        return report(1, error.what());
    }
}

}  // namespace cubex::detail
