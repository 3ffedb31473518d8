#include "driver/tuning.hpp"

#include <cstdio>

#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "platform/files.hpp"

namespace cubex::detail::gen {
namespace {

TuningFile read_results(const std::string& path) {
    const auto refuse = [&](const auto&... why) { throw UserError(concat("the tuning file ", path, ' ', why...)); };
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path_of(path), error);
    if (error) refuse("cannot be read: ", error.message());
    if (size > TuningFile::max_bytes) refuse("is larger than ", TuningFile::max_bytes >> 20, " MiB");
    const std::optional<std::string> text = read_file(path_of(path));
    if (!text) refuse("cannot be read: ", std::generic_category().message(errno));
    if (TuningFile::is_utf16(*text)) refuse("is in UTF-16: save it as UTF-8");

    TuningFile file(*text);
    if (!file.other_version.empty())
        refuse("has version ", file.other_version, ", and this cubex reads version ", TuningFile::version);
    if (file.first_damaged_line != 0)
        refuse("is damaged at line ", file.first_damaged_line, ": delete that line, or tune again");
    return file;
}

void attach(std::vector<Launcher>& launchers, const TuningFile& all) {
    std::map<std::string, bool> has_current;  // by name, since overloads share one
    for (Launcher& launcher : launchers) {
        const std::string digest = hexadecimal(launcher.digest());
        for (auto at = all.rankings.lower_bound({launcher.name, {}, {}, {}, {}});
             at != all.rankings.end() && at->first.launcher == launcher.name;
             ++at) {
            has_current[launcher.name] |= at->first.kernels == digest;
            if (at->first.kernels == digest) launcher.tuned.insert(*at);
        }
        for (Variant& variant : launcher.variants) attach(variant.steps, all);
    }
    for (const auto& [name, current] : has_current) {
        if (current) continue;
        std::fputs(concat("cubex: ", name, " has changed since it was tuned, so its results are left out\n").c_str(),
                   stderr);
    }
}

}  // namespace

void attach_tuning(KernelSet& set, const std::vector<std::string>& paths) {
    TuningFile all;
    for (const std::string& path : paths) {
        for (const auto& [key, ranking] : read_results(path).rankings) all.rankings[key] = ranking;
    }
    attach(set.launchers, all);
}

}  // namespace cubex::detail::gen
