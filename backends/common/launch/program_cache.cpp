#include "common/launch/program_cache.hpp"

#include <cubex/ir/packing.hpp>
#include "common/device_state.hpp"

namespace cubex::detail {

const Program* ProgramCache::loaded(const Key& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = programs_.find(key);
    return found == programs_.end() ? nullptr : found->second.get();
}

const Program& ProgramCache::find(OpenDevice& device, const Variant& variant, const Image& image, Triple dim) {
    const Key key{reinterpret_cast<std::uintptr_t>(&image),
                  reinterpret_cast<std::uintptr_t>(&variant),
                  device.adapter.capabilities.program_per_cube ? dim : Triple{}};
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
    std::unique_ptr<Program> program = device.context->load(variant, image, code, dim);
    const std::scoped_lock lock(mutex_);
    return *programs_.emplace(key, std::move(program)).first->second;
}

}  // namespace cubex::detail
