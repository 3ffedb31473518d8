#include "vulkan/features.hpp"

#include <algorithm>

namespace cubex::detail::vulkan {

Extensions::Extensions(const Instance& instance, VkPhysicalDevice device) {
    u32 count = 0;
    instance.vkEnumerateDeviceExtensionProperties(device, nullptr, &count, nullptr);
    std::vector<VkExtensionProperties> all(count);
    instance.vkEnumerateDeviceExtensionProperties(device, nullptr, &count, all.data());
    for (const VkExtensionProperties& extension : all) names_.emplace_back(extension.extensionName);
}

Extensions::Extensions(const VkDeviceCreateInfo& info)
    : names_(info.ppEnabledExtensionNames, info.ppEnabledExtensionNames + info.enabledExtensionCount) {}

bool Extensions::has(std::string_view name) const { return std::ranges::find(names_, name) != names_.end(); }

void Features::Chain::merge(const VkBaseInStructure& given) {
    const auto whole = [&]<class Own>(Own& own) {
        if (given.sType == own.sType) own = reinterpret_cast<const Own&>(given);
    };
    whole(core);
    whole(v11);
    whole(v12);
    whole(v13);
    whole(shared);
    whole(atomic_float);
    whole(plane_flow);
    whole(reconvergence);
    whole(matrices);
    whole(bfloat);
    whole(atomic_float2);
    whole(fp8);

#define CUBEX_PART(tag, Name, version, feature)                            \
    if (given.sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##tag##_FEATURES) \
    (version).feature = reinterpret_cast<const VkPhysicalDevice##Name##Features&>(given).feature
    CUBEX_PART(16BIT_STORAGE, 16BitStorage, v11, storageBuffer16BitAccess);
    CUBEX_PART(8BIT_STORAGE, 8BitStorage, v12, storageBuffer8BitAccess);
    CUBEX_PART(BUFFER_DEVICE_ADDRESS, BufferDeviceAddress, v12, bufferDeviceAddress);
    CUBEX_PART(VULKAN_MEMORY_MODEL, VulkanMemoryModel, v12, vulkanMemoryModel);
    CUBEX_PART(VULKAN_MEMORY_MODEL, VulkanMemoryModel, v12, vulkanMemoryModelDeviceScope);
    CUBEX_PART(TIMELINE_SEMAPHORE, TimelineSemaphore, v12, timelineSemaphore);
    CUBEX_PART(SHADER_FLOAT16_INT8, ShaderFloat16Int8, v12, shaderInt8);
    CUBEX_PART(SHADER_FLOAT16_INT8, ShaderFloat16Int8, v12, shaderFloat16);
    CUBEX_PART(SHADER_SUBGROUP_EXTENDED_TYPES, ShaderSubgroupExtendedTypes, v12, shaderSubgroupExtendedTypes);
    CUBEX_PART(SHADER_ATOMIC_INT64, ShaderAtomicInt64, v12, shaderBufferInt64Atomics);
    CUBEX_PART(SHADER_ATOMIC_INT64, ShaderAtomicInt64, v12, shaderSharedInt64Atomics);
    CUBEX_PART(SHADER_INTEGER_DOT_PRODUCT, ShaderIntegerDotProduct, v13, shaderIntegerDotProduct);
    CUBEX_PART(MAINTENANCE_4, Maintenance4, v13, maintenance4);
    CUBEX_PART(SUBGROUP_SIZE_CONTROL, SubgroupSizeControl, v13, subgroupSizeControl);
    CUBEX_PART(SUBGROUP_SIZE_CONTROL, SubgroupSizeControl, v13, computeFullSubgroups);
#undef CUBEX_PART
}

std::vector<const char*> Features::Chain::link(const Extensions& available) {
    std::vector<const char*> names;
    const auto use = [&](const char* name) {
        if (available.has(name)) names.push_back(name);
        return available.has(name);
    };
    chain(core, v11);
    chain(core, v12);
    chain(core, v13);
    if (use(VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME)) chain(core, shared);
    if (use(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME)) chain(core, atomic_float);
    if (use(VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME)) chain(core, atomic_float2);
    // A device that has this one must be told that its user knows.
    use("VK_KHR_portability_subset");
    if (use(VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME)) chain(core, plane_flow);
    if (use("VK_KHR_shader_maximal_reconvergence")) chain(core, reconvergence);
    if (use("VK_KHR_cooperative_matrix")) chain(core, matrices);
    if (use("VK_KHR_shader_bfloat16")) chain(core, bfloat);
    if (use("VK_EXT_shader_float8")) chain(core, fp8);
    return names;
}

Features::Features(const Instance& instance, VkPhysicalDevice device, const Extensions& available,
                   const Restraints& restraints)
    : extensions_(enabled_.link(available)) {
    Chain offered;
    offered.link(available);
    instance.vkGetPhysicalDeviceFeatures2(device, &offered.core);
    take(offered, restraints);
}

Features::Features(const VkDeviceCreateInfo& info, const Extensions& available)
    : extensions_(enabled_.link(available)) {
    Chain offered;
    if (info.pEnabledFeatures != nullptr) offered.core.features = *info.pEnabledFeatures;
    for (const auto* given = static_cast<const VkBaseInStructure*>(info.pNext); given != nullptr; given = given->pNext)
        offered.merge(*given);
    take(offered, {});
}

template <class Visit> void Features::Chain::each(const Chain& other, const Visit& visit) {
#define CUBEX_VISIT(part, feature) visit(#feature, (part).feature, other.part.feature)
    CUBEX_VISIT(core.features, shaderInt64);
    CUBEX_VISIT(core.features, shaderInt16);
    CUBEX_VISIT(core.features, shaderFloat64);
    CUBEX_VISIT(v11, storageBuffer16BitAccess);
    CUBEX_VISIT(v12, bufferDeviceAddress);
    CUBEX_VISIT(v12, vulkanMemoryModel);
    CUBEX_VISIT(v12, vulkanMemoryModelDeviceScope);
    CUBEX_VISIT(v12, timelineSemaphore);
    CUBEX_VISIT(v12, scalarBlockLayout);
    CUBEX_VISIT(v12, shaderInt8);
    CUBEX_VISIT(v12, shaderFloat16);
    CUBEX_VISIT(v12, storageBuffer8BitAccess);
    CUBEX_VISIT(v12, shaderSubgroupExtendedTypes);
    CUBEX_VISIT(v12, subgroupBroadcastDynamicId);
    CUBEX_VISIT(v12, shaderBufferInt64Atomics);
    CUBEX_VISIT(v12, shaderSharedInt64Atomics);
    CUBEX_VISIT(v13, maintenance4);
    CUBEX_VISIT(v13, shaderIntegerDotProduct);
    CUBEX_VISIT(v13, subgroupSizeControl);
    CUBEX_VISIT(v13, computeFullSubgroups);
    CUBEX_VISIT(shared, workgroupMemoryExplicitLayout);
    CUBEX_VISIT(shared, workgroupMemoryExplicitLayoutScalarBlockLayout);
    CUBEX_VISIT(shared, workgroupMemoryExplicitLayout8BitAccess);
    CUBEX_VISIT(shared, workgroupMemoryExplicitLayout16BitAccess);
    CUBEX_VISIT(atomic_float, shaderBufferFloat32AtomicAdd);
    CUBEX_VISIT(atomic_float, shaderSharedFloat32AtomicAdd);
    CUBEX_VISIT(atomic_float, shaderBufferFloat64AtomicAdd);
    CUBEX_VISIT(atomic_float, shaderSharedFloat64AtomicAdd);
    CUBEX_VISIT(atomic_float2, shaderBufferFloat32AtomicMinMax);
    CUBEX_VISIT(atomic_float2, shaderSharedFloat32AtomicMinMax);
    CUBEX_VISIT(atomic_float2, shaderBufferFloat64AtomicMinMax);
    CUBEX_VISIT(atomic_float2, shaderSharedFloat64AtomicMinMax);
    CUBEX_VISIT(plane_flow, shaderSubgroupUniformControlFlow);
#undef CUBEX_VISIT
    visit("shaderMaximalReconvergence", reconvergence.has[0], other.reconvergence.has[0]);
    visit("cooperativeMatrix", matrices.has[0], other.matrices.has[0]);
    visit("shaderBFloat16Type", bfloat.has[0], other.bfloat.has[0]);
    visit("shaderBFloat16CooperativeMatrix", bfloat.has[2], other.bfloat.has[2]);
    visit("shaderFloat8", fp8.has[0], other.fp8.has[0]);
}

std::vector<const char*> Features::names() {
    std::vector<const char*> all;
    Chain().each({}, [&](const char* name, VkBool32 /*own*/, VkBool32 /*other*/) { all.push_back(name); });
    return all;
}

std::vector<const char*> Features::lacking() const {
    std::vector<const char*> found;
    Chain().each(enabled_, [&](const char* name, VkBool32 /*unused*/, VkBool32 is_enabled) {
        if (!is_enabled) found.push_back(name);
    });
    return found;
}

void Features::take(const Chain& offered, const Restraints& restraints) {
    enabled_.each(offered, [&](const char* name, VkBool32& own, VkBool32 other) {
        own = restraints.hides(name) ? VK_FALSE : other;
    });
}

const char* Features::missing() const {
    if (!enabled_.v12.bufferDeviceAddress) return "bufferDeviceAddress";
    if (!enabled_.v12.vulkanMemoryModel) return "vulkanMemoryModel";
    if (!enabled_.v12.vulkanMemoryModelDeviceScope) return "vulkanMemoryModelDeviceScope";
    if (!enabled_.v12.timelineSemaphore) return "timelineSemaphore";
    if (!enabled_.v13.maintenance4) return "maintenance4";
    return nullptr;
}

u32 Features::optional() const {
    const auto& [core,
                 v11,
                 v12,
                 v13,
                 shared,
                 atomic_float,
                 atomic_float2,
                 plane_flow,
                 reconvergence,
                 matrices,
                 bfloat,
                 fp8] = enabled_;
    u32 set = 0;
    if (core.features.shaderInt64) set |= feature_int64;
    if (core.features.shaderFloat64) set |= feature_f64;
    if (v12.shaderInt8 && v12.storageBuffer8BitAccess) set |= feature_bytes;
    if (core.features.shaderInt16 && v11.storageBuffer16BitAccess) set |= feature_shorts;
    if (shared.workgroupMemoryExplicitLayout) set |= feature_shared_layout;
    if (shared.workgroupMemoryExplicitLayout8BitAccess) set |= feature_shared_bytes;
    if (shared.workgroupMemoryExplicitLayout16BitAccess) set |= feature_shared_shorts;
    if (v12.shaderSubgroupExtendedTypes && v13.subgroupSizeControl && v13.computeFullSubgroups) set |= feature_planes;
    if (plane_flow.shaderSubgroupUniformControlFlow) set |= feature_uniform_planes;
    if (reconvergence.has[0]) set |= feature_uniform_planes | feature_divergent_planes;
    if (v12.shaderBufferInt64Atomics) set |= feature_atomic_64;
    if (v12.shaderSharedInt64Atomics) set |= feature_shared_atomic_64;
    if (atomic_float.shaderBufferFloat32AtomicAdd && atomic_float.shaderSharedFloat32AtomicAdd)
        set |= feature_atomic_add_f32;
    if (atomic_float.shaderBufferFloat64AtomicAdd && atomic_float.shaderSharedFloat64AtomicAdd)
        set |= feature_atomic_add_f64;
    if (atomic_float2.shaderBufferFloat32AtomicMinMax && atomic_float2.shaderSharedFloat32AtomicMinMax)
        set |= feature_atomic_min_max_f32;
    if (atomic_float2.shaderBufferFloat64AtomicMinMax && atomic_float2.shaderSharedFloat64AtomicMinMax)
        set |= feature_atomic_min_max_f64;
    if (v13.shaderIntegerDotProduct) set |= feature_dot_product;
    if (v12.shaderFloat16) set |= feature_f16;
    if (fp8.has[0]) set |= feature_fp8;
    if (matrices.has[0] && v12.shaderFloat16) set |= feature_matrix_f16;
    if (matrices.has[0] && bfloat.has[0] && bfloat.has[2]) set |= feature_matrix_bf16;
    if (matrices.has[0]) set |= feature_matrix_i8;
    return set;
}

}  // namespace cubex::detail::vulkan
