#include <algorithm>

#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "targets/toolchain.hpp"

namespace cubex::detail::gen {

namespace {

#define CUBEX_ADDRESS(name) &name::family,
constexpr const Family* families[] = {CUBEX_DETAIL_BACKENDS(CUBEX_ADDRESS)};
#undef CUBEX_ADDRESS

}  // namespace

Lowered Toolchain::lower(const Request& request, const Lowering& lowering) const {
    if (request.trace != nullptr)
        std::fputs(concat("kernel ", request.kernel.name, " for ", about.name, '\n').c_str(), request.trace);
    return lower_device(request.kernel, lowering, request.messages, request.trace);
}

Image Toolchain::image_of(const Lowered& lowered) const {
    return {.toolchain = this,
            .architecture = about.architecture,
            .block = ArgumentBlock(lowered.function),
            .shared_bytes = lowered.shared_bytes,
            .local_bytes = lowered.local_bytes,
            .is_early = lowered.is_early,
            .constants = lowered.constants,
            .report = lowered.report};
}

Toolchains open_toolchains(const std::vector<std::string>& names) {
    Toolchains opened;
    const auto is_open = [&](const std::string& name) {
        return std::ranges::any_of(opened, [&](const auto& one) { return one->about.name == name; });
    };
    for (const Family* family : families) {
        const auto first = std::ssize(opened);
        for (const std::string& name : names) {
            if (is_open(name)) continue;
            if (std::unique_ptr<Toolchain> toolchain = family->open(name, names))
                opened.push_back(std::move(toolchain));
        }
        std::stable_sort(opened.begin() + first, opened.end(), [](const auto& a, const auto& b) {
            return a->about.rank < b->about.rank;
        });
    }
    for (const std::string& name : names) {
        if (!is_open(name))
            throw UserError(concat("--targets has ", quote(name), ", which is no target. --help lists them"));
    }
    if (opened.empty()) throw UserError("there is no target: cubex needs at least one back end");
    std::ranges::stable_partition(opened, [](const auto& one) { return one->about.is_device; });
    return opened;
}

bool is_readable_source(const std::filesystem::path& file) {
    return file.has_extension() &&
           std::ranges::any_of(families, [&](const Family* family) { return file.extension() == family->extension; });
}

std::string help_for_targets(const std::string& indent) {
    return join(families, "", [&](const Family* family) { return concat(indent, family->help, '\n'); });
}

}  // namespace cubex::detail::gen
