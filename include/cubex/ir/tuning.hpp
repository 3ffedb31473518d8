// The file of tuning results, which the runtime writes and the generator embeds. docs/runtime.md gives its format.
#pragma once
#include <algorithm>
#include <array>
#include <cubex/ir/digest.hpp>
#include <map>

namespace cubex::detail {

struct TuningKey {
    std::string launcher;
    std::string kernels;  // their digest, in hexadecimal
    std::string device;
    std::string shape;
    std::string driver;

    friend auto operator<=>(const TuningKey&, const TuningKey&) = default;
};

struct TuningFile {
    static constexpr std::string_view heading = "cubex tuning ";
    static constexpr std::string_view version = "1";
    static constexpr u64 max_bytes = 64 << 20;

    TuningFile() = default;

    // Takes every sound line, whatever an editor has done to line endings.
    explicit TuningFile(std::string_view text) {
        if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
        for (std::size_t number = 1; !text.empty() && other_version.empty(); ++number) {
            const std::string_view line = trimmed(take_line(text));
            if (line.empty() || line.starts_with('#')) continue;
            if (!(line.starts_with(heading) ? read_heading(line) : read_result(line)) && first_damaged_line == 0)
                first_damaged_line = number;
        }
    }

    // The text with this result in place of any for its key. A damaged line becomes a comment, and the rest stay as
    // they are, since the file may be the user's own.
    static std::string with_result(std::string_view text, const TuningKey& key, const std::string& ranking) {
        const std::string ending = text.find("\r\n") != std::string_view::npos ? "\r\n" : "\n";
        std::string result(text.starts_with(byte_order_mark) ? byte_order_mark : "");
        const std::size_t first = result.size();
        bool has_heading = false;
        for (text.remove_prefix(first); !text.empty();) {
            const std::string_view line = take_line(text);
            const TuningFile alone(line);
            has_heading = has_heading || (trimmed(line).starts_with(heading) && alone.first_damaged_line == 0);
            if (!alone.rankings.contains(key))
                result.append(alone.first_damaged_line != 0 ? "# damaged: " : "").append(line) += ending;
        }
        if (!has_heading) result.insert(first, std::string(heading).append(version) + ending);
        const std::string fields = key.launcher + '|' + key.kernels + '|' + key.device + '|' + key.shape + '|' +
                                   key.driver + '|' + ranking + '|';
        return result + fields + checksum(fields) + ending;
    }

    static bool is_utf16(std::string_view text) { return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"); }

    // What a driver calls itself or its device, made fit to be a field.
    static std::string field(std::string text) {
        std::ranges::replace_if(text, [](char c) { return c == '|' || c < ' ' || c > '~'; }, '_');
        return text;
    }

    std::map<TuningKey, std::string> rankings;  // the names of variants, the fastest first, with commas
    std::string other_version;                  // if a heading names one; nothing after that is read
    std::size_t first_damaged_line = 0;

private:
    static constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

    static std::string checksum(std::string_view fields) { return hexadecimal(Digest().add(fields).value()); }

    static std::string_view take_line(std::string_view& text) {
        const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
        text.remove_prefix(line.size());
        text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
        return line;
    }

    static std::string_view trimmed(std::string_view line) {
        line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
        return line.substr(0, line.find_last_not_of(" \t") + 1);
    }

    bool read_heading(std::string_view line) {
        const std::string_view number = line.substr(heading.size());
        if (number.size() > 4 || number.find_first_not_of("0123456789") != std::string_view::npos) return false;
        if (number != version) other_version = number;
        return true;
    }

    bool read_result(std::string_view line) {
        const std::size_t end = line.rfind('|') + 1;
        if (line.substr(end) != checksum(line.substr(0, end)) || std::ranges::count(line, '|') != 6) return false;
        std::array<std::string, 6> fields;
        for (std::string& next : fields) {
            next = line.substr(0, line.find('|'));
            line.remove_prefix(next.size() + 1);
        }
        rankings[{fields[0], fields[1], fields[2], fields[3], fields[4]}] = fields[5];
        return true;
    }
};

}  // namespace cubex::detail
