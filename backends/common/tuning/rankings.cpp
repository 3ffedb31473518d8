#include "common/tuning/rankings.hpp"

#include "common/cache_files.hpp"

namespace cubex::detail {
namespace {

constexpr const char* file_name = "tuning.txt";

Ranking parse(const Launcher& launcher, std::string_view names) {
    Ranking ranking;
    while (!names.empty()) {
        const std::string_view name = names.substr(0, names.find(','));
        names.remove_prefix(std::min(names.size(), name.size() + 1));
        const auto found = std::ranges::find(launcher.variants, name, &Variant::name);
        if (found != launcher.variants.end()) ranking.push_back(&*found);
    }
    return ranking;
}

TuningFile load() { return TuningFile(read_cache_file(file_name, TuningFile::max_bytes)); }

}  // namespace

Rankings::Rankings(const Adapter& device)
    : device_(TuningFile::field(device.id.substr(0, device.id.find(':')) + ' ' + device.name)),
      driver_(TuningFile::field(device.properties.driver)) {}

const Ranking* Rankings::find(const Key& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = known_.find(key);
    return found == known_.end() ? nullptr : &found->second;
}

const Ranking& Rankings::remember(const Key& key, Ranking ranking) {
    const std::scoped_lock lock(mutex_);
    return known_.emplace(key, std::move(ranking)).first->second;
}

std::optional<Ranking> Rankings::embedded(const Launcher& launcher, const std::string& shape, bool exact) const {
    const Tuned* chosen = nullptr;
    for (const Tuned& result : launcher.tuned) {
        if (result.device != device_ || result.shape != shape) continue;
        if (result.driver == driver_) return parse(launcher, result.ranking);
        if (!exact) chosen = &result;
    }
    return chosen != nullptr ? std::optional(parse(launcher, chosen->ranking)) : std::nullopt;
}

TuningKey Rankings::key_of(const Launcher& launcher, const std::string& shape) const {
    return {launcher.name, hexadecimal(launcher.digest), device_, shape, driver_};
}

std::optional<Ranking> Rankings::stored(const Launcher& launcher, const std::string& shape) {
    if (!file_) file_ = load();
    const auto found = file_->rankings.find(key_of(launcher, shape));
    return found != file_->rankings.end() ? std::optional(parse(launcher, found->second)) : std::nullopt;
}

void Rankings::store(const Launcher& launcher, const std::string& shape, const Ranking& ranking) {
    std::string names;
    for (const Variant* variant : ranking) names.append(names.empty() ? "" : ",").append(variant->name);

    // Another process may have added to it since it was read.
    const platform::FileLock lock = lock_cache_file(file_name);
    const std::string old = read_cache_file(file_name, TuningFile::max_bytes - (1 << 20));
    // What cannot be read is not replaced.
    if (old.size() != cache_file_bytes(file_name) || TuningFile::is_utf16(old)) return;
    file_.emplace(old);
    if (!file_->other_version.empty()) return;
    const TuningKey key = key_of(launcher, shape);
    file_->rankings[key] = names;
    write_cache_file(file_name, TuningFile::with_result(old, key, names));
}

}  // namespace cubex::detail
