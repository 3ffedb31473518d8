// The back ends that this build leaves out.
#include <cubex/interop/cuda.hpp>

#include "common/backend.hpp"
#include "common/text.hpp"

namespace cubex {

#ifndef CUBEX_WITH_CUDA
constexpr const char* no_cuda = "cubex was built without CUDA (the Meson option `cuda`)";

detail::Listing detail::list_cuda_devices() { return {{}, no_cuda}; }
Stream adopt_cuda_stream(const Device&, CUstream_st*) { detail::fail(ErrorCode::no_device, {no_cuda}); }
CUctx_st* cuda_context(const Device&) { detail::fail(ErrorCode::no_device, {no_cuda}); }
CUstream_st* cuda_stream(const Stream&) { detail::fail(ErrorCode::no_device, {no_cuda}); }
CUevent_st* cuda_event(const Event&) { detail::fail(ErrorCode::no_device, {no_cuda}); }
#endif

// Vulkan's interop has no stand-ins, since its types come from the headers that such a build may lack.
#ifndef CUBEX_WITH_VULKAN
detail::Listing detail::list_vulkan_devices() {
    return {{}, "cubex was built without Vulkan (the Meson option `vulkan`)"};
}
#endif

#ifndef CUBEX_WITH_CPU
detail::Listing detail::list_cpu_devices() {
    return {{}, "cubex was built without the CPU back end (the Meson option `cpu`)"};
}
#endif

#ifndef CUBEX_WITH_SIM
detail::Listing detail::list_sim_devices() {
    return {{}, "cubex was built without the simulator (the Meson option `sim`)"};
}
#endif

}  // namespace cubex
