#include <bit>
#include <cstring>

#include "cuda/queue.hpp"

namespace cubex::detail::cuda {

// The variant's conditions have seen to what the driver asks of a tensor. Only a sum looks at the type, and is of f32.
void Kernel::map_tensor(const Argument& tensor, Box box, std::byte* place) const {
    constexpr u32 max_rank = 5;
    constexpr CUtensorMapDataType types[] = {CU_TENSOR_MAP_DATA_TYPE_UINT8,
                                             CU_TENSOR_MAP_DATA_TYPE_UINT16,
                                             CU_TENSOR_MAP_DATA_TYPE_FLOAT32,
                                             CU_TENSOR_MAP_DATA_TYPE_UINT64};
    cuuint64_t extents[max_rank] = {};
    cuuint64_t strides[max_rank] = {};
    for (u32 i = 0; i < tensor.rank; ++i) {
        const u32 axis = tensor.rank - 1 - (box.transposed && i < 2 ? 1 - i : i);
        extents[i] = tensor.shape[axis];
        strides[i] = extents[i] == 1 ? 0 : tensor.strides[axis] * tensor.element_bytes;
    }
    const cuuint32_t moved[max_rank] = {box.row_bytes / tensor.element_bytes, box.rows, 1, 1, 1};
    constexpr cuuint32_t every[max_rank] = {1, 1, 1, 1, 1};
    const CUtensorMapSwizzle swizzle = box.row_bytes == 128  ? CU_TENSOR_MAP_SWIZZLE_128B
                                       : box.row_bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                                                             : CU_TENSOR_MAP_SWIZZLE_32B;
    CUtensorMap map{};
    static_assert(sizeof map == tensor_map_bytes);
    const CUresult result =
        Current(context)->cuTensorMapEncodeTiled(&map,
                                                 types[std::countr_zero(tensor.element_bytes)],
                                                 tensor.rank,
                                                 reinterpret_cast<void*>(tensor.allocation->address + tensor.offset),
                                                 extents,
                                                 strides + 1,
                                                 moved,
                                                 every,
                                                 CU_TENSOR_MAP_INTERLEAVE_NONE,
                                                 swizzle,
                                                 CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                                                 CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    context.gpu.check(result, "making a tensor map");
    std::memcpy(place, &map, sizeof map);
}

}  // namespace cubex::detail::cuda
