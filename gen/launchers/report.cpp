// A table of what each variant costs on each target, and then how each form of a kernel holds its tiles, and what
// a target has to say of it.
#include <algorithm>

#include "ir/text.hpp"
#include "launchers/launcher.hpp"

namespace cubex::detail::gen {
namespace {

using Row = std::array<std::string, 7>;

}  // namespace

std::string emit_report(const KernelSet& set) {
    std::vector<Row> rows{{"variant", "target", "registers", "shared", "spilled", "stack", "code"}};
    for_each_variant(set.launchers, [&](const Variant& variant, bool /*is_step*/) {
        for (const Image& image : variant.images) {
            if (!image.toolchain->about.is_device) continue;
            const Image& made = image.original != nullptr ? *image.original : image;
            const Costs costs = image.toolchain->costs_of(made);
            rows.push_back({variant.kernel.name,
                            image.toolchain->about.name,
                            costs.registers,
                            concat(image.shared_bytes),
                            costs.spilled,
                            costs.stack,
                            concat(made.code.size())});
        }
    });
    std::array<std::size_t, 7> widths{};
    for (const Row& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    std::string text;
    for (const Row& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::string gap(widths[i] - row[i].size(), ' ');
            text += concat(i < 2 ? row[i] + gap : gap + row[i], i + 1 < row.size() ? "  " : "\n");
        }
    }
    for_each_variant(set.launchers, [&](const Variant& variant, bool /*is_step*/) {
        const std::optional<TileForm>& form = variant.kernel.form;
        if (form && !form->targets.empty())
            text += concat('\n', variant.kernel.name, ":\n  ", join(form->report, "\n  "), '\n');
        const auto told =
            std::ranges::find_if(variant.images, [](const Image& image) { return !image.report.empty(); });
        if (told == variant.images.end()) return;
        text += concat('\n',
                       variant.kernel.name,
                       " on ",
                       told->toolchain->about.backend,
                       ":\n  ",
                       join(told->report, "\n  "),
                       '\n');
    });
    return text;
}

}  // namespace cubex::detail::gen
