#include "cuda/adapter.hpp"

#include <algorithm>
#include <cubex/ir/geometry.hpp>

#include "common/errors.hpp"

namespace cubex::detail::cuda {

Gpu::Gpu(const Api& functions, int ordinal) : api(functions) {
    id = concat("cuda:", ordinal);
    check(api.cuDeviceGet(&device, ordinal), "finding the device");
    char model[256] = {};
    check(api.cuDeviceGetName(model, sizeof model - 1, device), "reading the name");
    name = model;
    std::size_t memory = 0;
    check(api.cuDeviceTotalMem(&memory, device), "reading the memory size");

    capabilities.architecture = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                                attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    // What a cubin may use follows from its architecture alone.
    const u32 architecture = capabilities.architecture;
    capabilities.features = architecture >= 80 ? ~0U : ~matrix_features;
    properties.features.fragments_tf32 = properties.features.fragments_f64 = architecture >= 80;
    properties.features.fragments_fp8 = architecture >= 89;
    properties.features.clusters = architecture >= 90;
    properties.features.grid_barrier = attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) != 0;
    properties.features.hopper = architecture == 90;
    capabilities.plane_sizes = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
    has_memory_pools = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) != 0;

    properties.is_gpu = true;
    properties.cores = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    properties.plane_size = capabilities.plane_sizes;
    properties.max_cube_units = std::min(attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK), max_cube_units);
    properties.max_cube_dim = {attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                               attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                               attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)};
    properties.max_cube_count = {attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
                                 attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                                 attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)};
    properties.shared_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    properties.memory_bytes = memory;
    properties.max_allocation_bytes = memory;
    properties.architecture = concat("sm_", capabilities.architecture);
    int version = 0;
    check(api.cuDriverGetVersion(&version), "reading the driver's version");
    capabilities.driver_version = static_cast<u32>(version);
    properties.driver = "CUDA " + show_version(capabilities.driver_version);
}

u32 Gpu::attribute(CUdevice_attribute which) const {
    int value = 0;
    check(api.cuDeviceGetAttribute(&value, which, device), "reading a property");
    return static_cast<u32>(value);
}

void Gpu::check(CUresult result, const char* action) const {
    if (result == CUDA_SUCCESS) return;
    fail(result == CUDA_ERROR_OUT_OF_MEMORY ? ErrorCode::out_of_memory : ErrorCode::device_fault,
         {action, " failed on ", label(), ": ", api.describe(result)});
}

Listing list_devices() {
    Listing listing;
    try {
        const Api api;
        int count = 0;
        CUresult result = api.cuInit(0);
        if (result == CUDA_SUCCESS) result = api.cuDeviceGetCount(&count);
        if (result != CUDA_SUCCESS) return {{}, "the NVIDIA driver did not start: " + api.describe(result)};
        if (count == 0) return {{}, "the NVIDIA driver lists no GPU"};
        // The driver's order is kept, so that an index means what it does to other CUDA programs.
        for (int ordinal = 0; ordinal < count; ++ordinal)
            listing.adapters.push_back(std::make_unique<Gpu>(api, ordinal));
    } catch (const Error& error) {
        listing.problem = reason(error);
    }
    return listing;
}

}  // namespace cubex::detail::cuda
