// The programs of one device, each loaded at its first launch.
#pragma once
#include <map>
#include <mutex>

#include "common/backend.hpp"

namespace cubex::detail {

class ProgramCache {
public:
    // `shared_bytes` is what a launch needs, and counts only if the variant sizes shared memory at launch.
    const Program& find(OpenDevice& device, const Variant& variant, const Image& image, Triple dim, u32 shared_bytes);

private:
    struct Key {
        std::uintptr_t image;
        std::uintptr_t variant;
        Triple dim;
        u32 shared_bytes;

        friend auto operator<=>(const Key&, const Key&) = default;
    };

    const Program* loaded(const Key& key);

    std::mutex load_mutex_;  // apart from the other, so that a slow load holds up no warm launch
    std::mutex mutex_;
    std::map<Key, std::unique_ptr<Program>> programs_;
};

}  // namespace cubex::detail
