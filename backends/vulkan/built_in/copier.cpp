#include "vulkan/built_in/copier.hpp"

#include "common/arithmetic.hpp"
#include "common/launch/dispatch.hpp"
#include "common/launch/images.hpp"
#include "vulkan/built_in/copy_shape.hpp"
#include "vulkan/built_in/variants.hpp"

namespace cubex::detail::vulkan {
namespace {

// A program that copies only less is spared making the pipeline.
constexpr u64 least_copy_bytes = 256 << 10;
constexpr u64 most_copy_bytes = u64{1} << 31;

Argument as_argument(Region region, u32 element_bytes) {
    return {region.allocation, region.offset, region.bytes / element_bytes, element_bytes};
}

}  // namespace

Copier::Copier(const Gpu& gpu, const Pipelines& pipelines)
    : gpu_(gpu), pipelines_(pipelines), variant_(built_in_variant(BuiltIn::copy)) {
    Objection silent(false);
    if (gpu.properties.is_gpu && gpu.properties.max_cube_dim.x >= copy_shape::units)
        image_ = choose_image(gpu, variant_, silent);
}

bool Copier::suits(Region source, Region destination) const {
    return image_ != nullptr && source.bytes >= least_copy_bytes && source.allocation->host == nullptr &&
           destination.allocation->host == nullptr;
}

void Copier::copy(Commands& to, Region source, Region destination) {
    std::call_once(is_loaded_,
                   [&] { pipeline_ = pipelines_.make(variant_, *image_, image_->code, {copy_shape::units, 1, 1}); });
    const u64 most = std::min(most_copy_bytes, gpu_.properties.max_cube_count.x * copy_shape::cube_bytes);
    for (u64 done = 0; done < source.bytes; done += most)
        copy_part(to, part(source, done, most), part(destination, done, most));
}

// Nothing outside either region is touched, so the edges are up to two lines long.
void Copier::copy_part(Commands& to, Region source, Region destination) const {
    using copy_shape::line_bytes;
    const auto skew = static_cast<u32>((address_of(source) - address_of(destination)) % line_bytes);
    const u64 to_line = -address_of(destination) % line_bytes;
    const auto head = static_cast<u32>(to_line < skew ? to_line + line_bytes : to_line);
    const u64 after = skew != 0 ? line_bytes - skew : 0;
    const u64 body = (source.bytes - std::min(source.bytes, head + after)) / line_bytes * line_bytes;
    const u64 cubes = divide_up(source.bytes, copy_shape::cube_bytes);

    const Argument arguments[] = {
        as_argument(source, 1),
        as_argument(destination, 1),
        as_argument({source.allocation, source.offset + head - skew, body != 0 ? body + skew + after : 0}, 4),
        as_argument({destination.allocation, destination.offset + head, body}, 4),
        scalar_argument(head),
        scalar_argument(skew)};
    const SizedShared none;
    const Grid grid{{cubes, 1, 1}, {cubes, 1, 1}, {copy_shape::units, 1, 1}, none};
    std::byte block[push_constant_bytes];
    pack_arguments(*image_, *pipeline_, arguments, grid, block);
    to.dispatch({*pipeline_,
                 variant_.name,
                 {static_cast<u32>(cubes), 1, 1},
                 {copy_shape::units, 1, 1},
                 {block, image_->block_bytes}});
}

}  // namespace cubex::detail::vulkan
