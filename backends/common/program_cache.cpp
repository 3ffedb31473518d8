#include "common/program_cache.hpp"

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
    std::unique_ptr<Program> program = device.context->load(variant, image, dim);
    const std::scoped_lock lock(mutex_);
    return *programs_.emplace(key, std::move(program)).first->second;
}

}  // namespace cubex::detail
