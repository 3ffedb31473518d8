#include "vulkan/api.hpp"

#include <vector>

#include "common/errors.hpp"
#include "common/platform/libraries.hpp"

namespace cubex::detail::vulkan {
namespace {

PFN_vkGetInstanceProcAddr open_loader() {
    constexpr platform::LibraryNames names{"libvulkan.so.1", "vulkan-1.dll", "libvulkan.1.dylib"};
    void* library = platform::open_library(names);
    void* entry = library == nullptr ? nullptr : platform::find_symbol(library, "vkGetInstanceProcAddr");
    if (entry == nullptr)
        fail(ErrorCode::no_device, {"no Vulkan loader was found (", platform::library_error(names), ")"});
    return reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry);
}

std::vector<VkExtensionProperties> offered_extensions(PFN_vkGetInstanceProcAddr find) {
    const auto list = reinterpret_cast<PFN_vkEnumerateInstanceExtensionProperties>(
        find(nullptr, "vkEnumerateInstanceExtensionProperties"));
    // Each call loads every driver, so it is not first asked for the count.
    u32 count = 256;
    std::vector<VkExtensionProperties> all(count);
    all.resize(list(nullptr, &count, all.data()) >= VK_SUCCESS ? count : 0);
    return all;
}

VkInstance create_instance(PFN_vkGetInstanceProcAddr find) {
    auto application = tagged<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
    application.pEngineName = "cubex";
    application.apiVersion = VK_API_VERSION_1_3;
    auto info = tagged<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
    info.pApplicationInfo = &application;
    // One lists drivers such as MoltenVK, and the other names kernels for debuggers.
    const std::vector<VkExtensionProperties> offered = offered_extensions(find);
    std::vector<const char*> extensions;
    for (const VkExtensionProperties& extension : offered) {
        const std::string_view name = extension.extensionName;
        const bool lists_more = name == VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
        if (lists_more) info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
        if (lists_more || name == VK_EXT_DEBUG_UTILS_EXTENSION_NAME) extensions.push_back(extension.extensionName);
    }
    info.enabledExtensionCount = static_cast<u32>(extensions.size());
    info.ppEnabledExtensionNames = extensions.data();

    VkInstance instance = VK_NULL_HANDLE;
    const VkResult result =
        reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(&info, nullptr, &instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) fail(ErrorCode::no_device, {"no Vulkan driver was found"});
    if (result != VK_SUCCESS) fail(ErrorCode::no_device, {"Vulkan did not start: ", describe(result)});
    return instance;
}

}  // namespace

Instance::Instance() : find(open_loader()), handle(create_instance(find)) {}

std::string describe(VkResult result) {
    switch (result) {
        case VK_ERROR_OUT_OF_HOST_MEMORY: return "VK_ERROR_OUT_OF_HOST_MEMORY";
        case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "VK_ERROR_OUT_OF_DEVICE_MEMORY";
        case VK_ERROR_INITIALIZATION_FAILED: return "VK_ERROR_INITIALIZATION_FAILED";
        case VK_ERROR_DEVICE_LOST: return "VK_ERROR_DEVICE_LOST";
        case VK_ERROR_MEMORY_MAP_FAILED: return "VK_ERROR_MEMORY_MAP_FAILED";
        case VK_ERROR_LAYER_NOT_PRESENT: return "VK_ERROR_LAYER_NOT_PRESENT";
        case VK_ERROR_EXTENSION_NOT_PRESENT: return "VK_ERROR_EXTENSION_NOT_PRESENT";
        case VK_ERROR_FEATURE_NOT_PRESENT: return "VK_ERROR_FEATURE_NOT_PRESENT";
        case VK_ERROR_TOO_MANY_OBJECTS: return "VK_ERROR_TOO_MANY_OBJECTS";
        case VK_ERROR_UNKNOWN: return "VK_ERROR_UNKNOWN";
        default: return concat("VkResult ", static_cast<int>(result));
    }
}

}  // namespace cubex::detail::vulkan
