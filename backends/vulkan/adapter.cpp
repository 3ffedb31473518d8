#include "vulkan/adapter.hpp"

#include <algorithm>
#include <cubex/ir/fragments.hpp>
#include <cubex/ir/geometry.hpp>
#include <thread>

#include "common/errors.hpp"

namespace cubex::detail::vulkan {
namespace {

// For a GPU whose driver does not say. Kernels use the number only to size a grid.
constexpr u32 guessed_cores = 32;

constexpr VkSubgroupFeatureFlags plane_operations =
    VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
    VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT;

[[noreturn]] void lacks(const char* what) { fail(ErrorCode::no_device, {"it lacks ", what}); }

VkPhysicalDevice modern(const Instance& instance, VkPhysicalDevice device) {
    VkPhysicalDeviceProperties properties{};
    instance.vkGetPhysicalDeviceProperties(device, &properties);
    if (properties.apiVersion < VK_API_VERSION_1_3 || instance.vkGetPhysicalDeviceProperties2 == nullptr)
        lacks("Vulkan 1.3");
    return device;
}

int preference(const std::unique_ptr<Adapter>& adapter) {
    switch (static_cast<const Gpu&>(*adapter).type) {
        case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 0;
        case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 1;
        case VK_PHYSICAL_DEVICE_TYPE_CPU: return 3;
        default: return 2;
    }
}

Listing list(const Instance& instance, const Restraints& restraints) {
    u32 count = 0;
    if (instance.vkEnumeratePhysicalDevices(instance.handle, &count, nullptr) != VK_SUCCESS) count = 0;
    std::vector<VkPhysicalDevice> devices(count);
    if (count == 0 || instance.vkEnumeratePhysicalDevices(instance.handle, &count, devices.data()) < VK_SUCCESS) {
        return {{}, "the Vulkan drivers list no device"};
    }
    devices.resize(count);

    Listing listing;
    for (VkPhysicalDevice device : devices) {
        VkPhysicalDeviceProperties properties{};
        instance.vkGetPhysicalDeviceProperties(device, &properties);
        try {
            listing.adapters.push_back(std::make_unique<Gpu>(instance, device, std::nullopt, restraints));
        } catch (const Error& error) {
            listing.problem += concat(listing.problem.empty() ? "" : "; ",
                                      properties.deviceName,
                                      " is passed over because ",
                                      reason(error));
        }
    }
    std::ranges::stable_sort(listing.adapters, {}, preference);
    return listing;
}

}  // namespace

Gpu::Gpu(const Instance& functions, VkPhysicalDevice physical, const std::optional<VulkanDevice>& callers,
         const Restraints& restraints)
    : instance(functions),
      handle(modern(functions, physical)),
      adopted(callers),
      extensions(callers ? Extensions(*callers->create_info) : Extensions(functions, physical)),
      features(callers ? Features(*callers->create_info, extensions)
                       : Features(functions, physical, extensions, restraints)) {
    if (const char* feature = features.missing()) lacks(feature);
    backend = Backend::vulkan;
    capabilities.features = features.optional();
    capabilities.program_per_cube = true;
    // Where CUDA's driver answers with an error, lavapipe hangs and the validation layer crashes.
    capabilities.works_at_exit = false;
    choose_queues();
    read_properties(restraints);
    read_matrices(restraints);
}

void Gpu::read_properties(const Restraints& restraints) {
    auto all = tagged<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
    auto v11 = tagged<VkPhysicalDeviceVulkan11Properties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
    auto v12 = tagged<VkPhysicalDeviceVulkan12Properties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
    auto v13 = tagged<VkPhysicalDeviceVulkan13Properties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES);
    chain(all, v11);
    chain(all, v12);
    chain(all, v13);
    instance.vkGetPhysicalDeviceProperties2(handle, &all);
    const VkPhysicalDeviceLimits& limits = all.properties.limits;
    name = all.properties.deviceName;
    type = all.properties.deviceType;
    vendor = all.properties.vendorID;
    properties.is_gpu = type != VK_PHYSICAL_DEVICE_TYPE_CPU;
    clock_period = limits.timestampPeriod;
    properties.driver = concat(v12.driverName, " ", v12.driverInfo);
    driver_digest.add(name).add(properties.driver).add(all.properties.driverVersion);
    for (const u8 byte : all.properties.pipelineCacheUUID) driver_digest.add(byte);

    read_float_controls(v12, restraints);

    const bool can_pin = (v13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
    max_pinned_planes = can_pin ? v13.maxComputeWorkgroupSubgroups : 0;
    plane_size_varies = v13.minSubgroupSize != v13.maxSubgroupSize;
    // Every power of two from the least to the greatest.
    capabilities.plane_sizes = can_pin ? 2 * v13.maxSubgroupSize - v13.minSubgroupSize : v11.subgroupSize;
    capabilities.plane_sizes &= 2 * max_plane_dim - min_plane_dim;
    properties.plane_size = std::clamp(v11.subgroupSize, min_plane_dim, max_plane_dim);
    if ((v11.subgroupSupportedStages & VK_SHADER_STAGE_COMPUTE_BIT) == 0 ||
        (capabilities.plane_sizes & properties.plane_size) == 0 ||
        (v11.subgroupSupportedOperations & plane_operations) != plane_operations || (plane_size_varies && !can_pin) ||
        restraints.hides("subgroupSupportedOperations")) {
        capabilities.features &= ~feature_planes;
    }

    // Lavapipe (Mesa 26.2) lists its 8 x 8 matrices for planes of 16 too, and then crashes on a product.
    if (v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE && v11.subgroupSize != 8)
        capabilities.features &= ~(feature_matrix_f16 | feature_matrix_bf16 | feature_matrix_i8);

    // A workgroup is one row, whatever the cube's shape.
    const u32 units = std::min({limits.maxComputeWorkGroupInvocations,
                                limits.maxComputeWorkGroupSize[0],
                                max_cube_units,
                                restraints.cube_units});
    const auto& count = limits.maxComputeWorkGroupCount;
    properties.cores = count_cores();
    properties.max_cube_units = units;
    properties.max_cube_dim = {units, units, units};
    properties.max_cube_count = {count[0], count[1], count[2]};
    properties.shared_bytes = std::min(limits.maxComputeSharedMemorySize, restraints.shared_bytes);
    properties.architecture = "spirv1.6";
    read_memory(std::min(v11.maxMemoryAllocationSize, v13.maxBufferSize));
}

// Unless a device sets the rounding of f32, it is not asked to set any: the widths need not be independent.
void Gpu::read_float_controls(const VkPhysicalDeviceVulkan12Properties& controls, const Restraints& restraints) {
    const bool keeps =
        controls.shaderSignedZeroInfNanPreserveFloat32 && !restraints.hides("shaderSignedZeroInfNanPreserve");
    sets_rounding = controls.shaderRoundingModeRTEFloat32 && !restraints.hides("shaderRoundingModeRTE");
    if (keeps) capabilities.features |= feature_special_floats;
    if (!keeps || !sets_rounding || !controls.shaderSignedZeroInfNanPreserveFloat64 ||
        !controls.shaderRoundingModeRTEFloat64)
        capabilities.features &= ~feature_f64;
    if (!keeps || !sets_rounding || !controls.shaderSignedZeroInfNanPreserveFloat16 ||
        !controls.shaderRoundingModeRTEFloat16)
        capabilities.features &= ~feature_f16;
}

void Gpu::read_matrices(const Restraints& restraints) {
    using enum MatrixProduct::Component;
    u32& has = capabilities.features;
    if ((has & feature_matrix_i8) == 0) return;
    u32 count = 0;
    instance.vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR(handle, &count, nullptr);
    std::vector<MatrixProduct> products(count);
    instance.vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR(handle, &count, products.data());

    // Zeros if it has none that a fragment can be cut into.
    const auto largest = [&](Feature feature, MatrixProduct::Component operands, u32 deepest) {
        const auto divides = [](u32 side, u32 whole) { return side >= 8 && whole % side == 0; };
        Triple best{};
        for (const MatrixProduct& one : products) {
            if ((has & feature) != 0 && one.a == operands && one.b == operands &&
                one.sums == (operands == of_i8 ? of_i32 : of_f32) && one.result == one.sums && !one.saturates &&
                one.scope == MatrixProduct::subgroup_scope && divides(one.rows, 16) &&
                divides(one.columns, restraints.matrix_columns) && divides(one.depth, deepest))
                best = std::max(best, {one.rows, one.columns, one.depth});
        }
        return best;
    };
    const Triple for_f16 = largest(feature_matrix_f16, of_f16, 16);
    const Triple for_bf16 = largest(feature_matrix_bf16, of_bf16, 16);
    // Both sum into one kind of accumulator.
    float_product = for_f16[0] != 0 ? for_f16 : for_bf16;
    integer_product = largest(feature_matrix_i8, of_i8, 32);
    if (for_f16[0] == 0) has &= ~feature_matrix_f16;
    if (for_bf16[0] == 0 || for_bf16 != float_product) has &= ~feature_matrix_bf16;
    if (integer_product[0] == 0) has &= ~feature_matrix_i8;

    // A tile kernel's image for these holds a second copy of it, which is quicker with NVIDIA's layout and else idle.
    constexpr u32 nvidia = 0x10DE;
    if (vendor == nvidia && float_product == Triple{16, 16, 16} &&
        (integer_product[0] == 0 || integer_product == Triple{16, 16, 32})) {
        has |= feature_square_matrices;
    } else {
        choose_matrix_plane();
    }
}

// The narrowest, for the most registers, that leaves each plane a whole matrix of a fragment.
void Gpu::choose_matrix_plane() {
    const u32 down = 16 / std::max({float_product[0], integer_product[0], 8U});
    const u32 across = 16 / std::max({float_product[1], integer_product[1], 8U});
    for (u32 size = warp_units / (down * across); size <= warp_units && matrix_plane == 0; size *= 2)
        matrix_plane = capabilities.plane_sizes & size;
    if (matrix_plane == 0) return;
    shares_down = std::min(warp_units / matrix_plane, down);
    capabilities.features |= feature_shared_matrices;
}

void Gpu::read_memory(u64 largest) {
    VkPhysicalDeviceMemoryProperties memory{};
    instance.vkGetPhysicalDeviceMemoryProperties(handle, &memory);
    for (const VkMemoryHeap& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
        if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0)
            properties.memory_bytes = std::max(properties.memory_bytes, heap.size);
    }
    properties.max_allocation_bytes =
        std::min(largest, properties.memory_bytes) / allocation_granule * allocation_granule;
}

u32 Gpu::count_cores() const {
    if (type == VK_PHYSICAL_DEVICE_TYPE_CPU) return std::max(1U, std::thread::hardware_concurrency());
    auto all = tagged<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
    auto nvidia = tagged<VkPhysicalDeviceShaderSMBuiltinsPropertiesNV>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV);
    auto amd =
        tagged<VkPhysicalDeviceShaderCorePropertiesAMD>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD);
    const Extensions offered(instance, handle);
    if (offered.has(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) chain(all, nvidia);
    if (offered.has(VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME)) chain(all, amd);
    instance.vkGetPhysicalDeviceProperties2(handle, &all);
    const u32 cores = std::max(nvidia.shaderSMCount,
                               amd.shaderEngineCount * amd.shaderArraysPerEngineCount * amd.computeUnitsPerShaderArray);
    return cores != 0 ? cores : guessed_cores;
}

void Gpu::choose_queues() {
    u32 count = 0;
    instance.vkGetPhysicalDeviceQueueFamilyProperties(handle, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    instance.vkGetPhysicalDeviceQueueFamilyProperties(handle, &count, families.data());
    // A queue that computes can always copy as well. On one that also draws, NVIDIA's kernels get under half of a
    // core's shared memory between them.
    for (const VkQueueFlags unwanted : {VkQueueFlags{VK_QUEUE_GRAPHICS_BIT}, VkQueueFlags{0}}) {
        for (u32 family = 0; family < count; ++family) {
            if ((families[family].queueFlags & (VK_QUEUE_COMPUTE_BIT | unwanted)) != VK_QUEUE_COMPUTE_BIT ||
                (adopted && adopted->queue_family != family))
                continue;
            queue_family = family;
            queue_count = adopted ? 1 : std::min(families[family].queueCount, max_queues);
            clock_bits = families[family].timestampValidBits;
            return;
        }
    }
    lacks("a compute queue");
}

Adapter::Details Gpu::details() const {
    const auto listed = [](const auto& names) { return names.empty() ? "none" : join(names, ", "); };
    std::vector<std::string> sizes;
    for (u32 size = min_plane_dim; size <= max_plane_dim; size *= 2) {
        if ((capabilities.plane_sizes & size) != 0) sizes.push_back(concat(size));
    }
    std::vector<std::string> shapes;
    for (const auto& [operands, shape] : {std::pair{"floats", float_product}, {"i8", integer_product}}) {
        if (shape[0] != 0) shapes.push_back(concat(shape[0], " x ", shape[1], " x ", shape[2], " of ", operands));
    }
    return {{"subgroup sizes", listed(sizes)},
            {"cooperative matrices", listed(shapes)},
            {"rounding to nearest", sets_rounding ? "set by each kernel" : "cannot be set"},
            {"Vulkan features that it lacks", listed(features.lacking())}};
}

bool Gpu::suits_planes(const Variant& variant, const Image& image, Objection& object) const {
    if ((image.features & feature_shared_matrices) == 0 && !Adapter::suits_planes(variant, image, object)) return false;
    if ((image.features & feature_planes) == 0 || !plane_size_varies) return true;
    if (variant.plane != 0 && (image.features & feature_shared_matrices) == 0 && would_spill(image, variant.plane))
        return object({"planes of ", variant.plane, " units leave it too few registers"});
    const u64 units = u64{variant.cube[0]} * variant.cube[1] * variant.cube[2];
    const u64 most = u64{max_pinned_planes} * plane_for(variant, image, units);
    return units <= most || object({"a cube of ", units, " units is too large: this kernel can have ", most});
}

// A plane has the same registers whatever its size, on Intel and on Adreno, and at the least size there are about 128
// for each unit. A compiler needs about as many again as the kernel has values.
bool Gpu::would_spill(const Image& image, u32 plane) const {
    constexpr u32 values_of_least = 64;
    const u32 least = capabilities.plane_sizes & (0 - capabilities.plane_sizes);
    return plane > least && image.registers * plane > values_of_least * least;
}

u32 Gpu::plane_for(const Variant& variant, const Image& image, u64 units) const {
    if ((image.features & feature_shared_matrices) != 0) return matrix_plane;
    if (variant.plane != 0) return variant.plane;
    u32 plane = properties.plane_size;
    while (would_spill(image, plane) && units <= u64{max_pinned_planes} * (plane / 2)) plane /= 2;
    return plane;
}

void Gpu::check(VkResult result, const char* action) const {
    if (result == VK_SUCCESS) return;
    const bool no_memory = result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY;
    fail(no_memory ? ErrorCode::out_of_memory : ErrorCode::device_fault,
         {action, " failed on ", label(), ": ", describe(result)});
}

Listing list_devices() {
    const Restraints restraints = Restraints::from_settings();
    try {
        return list(Instance(), restraints);
    } catch (const Error& error) {
        return {{}, std::string(reason(error))};
    }
}

}  // namespace cubex::detail::vulkan
