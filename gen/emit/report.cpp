// A table of what each variant costs on each target.
#include <algorithm>

#include "emit/launcher.hpp"
#include "ir/text.hpp"

namespace cubex::detail::gen {
namespace {

using Row = std::array<std::string, 7>;

// The number that stands just before `words` in what ptxas said.
std::string number_before(const std::string& notes, std::string_view words) {
    const std::size_t end = notes.find(words);
    if (end == std::string::npos) return "-";
    const std::size_t first = notes.find_last_not_of("0123456789", end - 1) + 1;
    return notes.substr(first, end - first);
}

void add_rows(const std::vector<Launcher>& launchers, std::vector<Row>& rows) {
    for (const Launcher& launcher : launchers) {
        for (const Variant& variant : launcher.variants) {
            for (const Image& image : variant.images) {
                if (image.target.format == ImageFormat::ir) continue;
                rows.push_back(
                    {variant.kernel.name,
                     image.target.text,
                     number_before(image.notes, " registers"),
                     concat(image.shared_bytes),
                     number_before(image.notes, " bytes spill stores"),
                     image.entry.empty() ? number_before(image.notes, " bytes stack frame") : concat(image.frame_bytes),
                     concat(image.code.size())});
            }
            add_rows(variant.steps, rows);
        }
    }
}

}  // namespace

std::string emit_report(const KernelSet& set) {
    std::vector<Row> rows{{"variant", "target", "registers", "shared", "spilled", "stack", "code"}};
    add_rows(set.launchers, rows);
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
    return text;
}

}  // namespace cubex::detail::gen
