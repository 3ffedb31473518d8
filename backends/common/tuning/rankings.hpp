// What is known of which variants are fastest on one device: embedded, stored on disk, or measured in this process.
#pragma once
#include <cubex/ir/tuning.hpp>
#include <map>
#include <mutex>

#include "common/backend.hpp"

namespace cubex::detail {

// The fastest first. An empty one leaves the launcher's own order.
using Ranking = std::vector<const Variant*>;

class Rankings {
public:
    struct Key {
        const Launcher* launcher;
        u64 shape;
        bool tunes;

        friend auto operator<=>(const Key&, const Key&) = default;
    };

    explicit Rankings(const Adapter& device);

    // What was remembered, which lasts as long as the device is open; or null.
    const Ranking* find(const Key& key);
    const Ranking& remember(const Key& key, Ranking ranking);

    // Without `exact`, a result for another driver will do.
    [[nodiscard]] std::optional<Ranking> embedded(const Launcher& launcher, const std::string& shape, bool exact) const;
    // These need `measuring`.
    std::optional<Ranking> stored(const Launcher& launcher, const std::string& shape);
    void store(const Launcher& launcher, const std::string& shape, const Ranking& ranking);

    // Two measurements at once would spoil each other.
    std::mutex measuring;

private:
    [[nodiscard]] TuningKey key_of(const Launcher& launcher, const std::string& shape) const;

    const std::string device_;
    const std::string driver_;
    std::optional<TuningFile> file_;
    std::mutex mutex_;
    std::map<Key, Ranking> known_;
};

}  // namespace cubex::detail
