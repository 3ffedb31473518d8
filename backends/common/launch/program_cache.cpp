#include "common/launch/program_cache.hpp"

#include <bit>
#include <cubex/ir/packing.hpp>

#include "common/arithmetic.hpp"
#include "common/device_state.hpp"

namespace cubex::detail {
namespace {

// Where each size takes a program, there are four for each doubling, so that at most a fifth is wasted.
u32 room_for(const Adapter& device, u32 shared_bytes) {
    constexpr u32 least_step = 1024;
    const u32 most = device.properties.shared_bytes;
    if (!device.capabilities.program_per_cube) return most;
    const u64 rounded = round_up(std::max(shared_bytes, 1U), std::max(std::bit_floor(shared_bytes) / 4, least_step));
    return static_cast<u32>(std::min<u64>(rounded, most));
}

}  // namespace

const Program* ProgramCache::loaded(const Key& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = programs_.find(key);
    return found == programs_.end() ? nullptr : found->second.get();
}

const Program& ProgramCache::find(OpenDevice& device, const Variant& variant, const Image& image, Triple dim,
                                  u32 shared_bytes) {
    const Key key{reinterpret_cast<std::uintptr_t>(&image),
                  reinterpret_cast<std::uintptr_t>(&variant),
                  device.adapter.capabilities.program_per_cube ? dim : Triple{},
                  variant.sizes_shared ? room_for(device.adapter, shared_bytes) : 0};
    if (const Program* program = loaded(key)) return *program;

    const std::scoped_lock load_lock(load_mutex_);
    if (const Program* program = loaded(key)) return *program;
    Code code = image.code;
    std::vector<unsigned char> unpacked(code.unpacked.size);
    if (!unpacked.empty()) {
        if (!unpack(code.bytes, unpacked))
            fail(ErrorCode::no_code,
                 {"its code is damaged, or was packed by a cubex that has Zstandard for one that has none"});
        code = {code.entry, std::span(unpacked).subspan(code.unpacked.first, code.unpacked.count)};
    }
    Image sized = image;
    sized.shared_bytes = key.shared_bytes;
    std::unique_ptr<Program> program = device.context->load(variant, variant.sizes_shared ? sized : image, code, dim);
    const std::scoped_lock lock(mutex_);
    return *programs_.emplace(key, std::move(program)).first->second;
}

}  // namespace cubex::detail
