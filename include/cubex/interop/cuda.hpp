// Sharing streams and memory with other CUDA code, in the device's primary context. It needs no CUDA header: the
// driver's and the runtime's handles are pointers to the same structures.
#pragma once
#include <cubex/interop/adopted.hpp>

struct CUctx_st;     // NOLINT(readability-identifier-naming)
struct CUstream_st;  // NOLINT(readability-identifier-naming)
struct CUevent_st;   // NOLINT(readability-identifier-naming)

namespace cubex {

/// A `Stream` that queues on the caller's `CUstream` or `cudaStream_t`, also while the caller captures a CUDA graph
/// there. cubex uses the handle only within calls on the result, and dropping that never waits.
[[nodiscard]] Stream adopt_cuda_stream(const Device& device, CUstream_st* stream);

/// A view of `count` elements of the caller's CUDA device, managed or mapped memory, with no copy. Without an owner,
/// the caller keeps it alive until its work ends.
template <class T>
[[nodiscard]] Adopted<View<T>> adopt_cuda_memory(const Device& device, T* pointer, std::size_t count,
                                                 Owner owner = {}) {
    return detail::adopted<T>(
        detail::adopt_pointer(device, Backend::cuda, pointer, detail::Elements::of<T>(count), std::move(owner)));
}

/// The `CUcontext` of a CUDA device, which is its primary context. It lasts as long as the device.
[[nodiscard]] CUctx_st* cuda_context(const Device& device);
/// The `CUstream` or `cudaStream_t` of a stream on CUDA. It lasts as long as the stream.
[[nodiscard]] CUstream_st* cuda_stream(const Stream& stream);
/// The `CUevent` or `cudaEvent_t` of an event on CUDA, or null for an empty event. It lasts as long as the event.
[[nodiscard]] CUevent_st* cuda_event(const Event& event);

// The handle of a temporary would dangle: give the device, the stream or the event a name.
void cuda_context(const Device&&) = delete;
void cuda_stream(const Stream&&) = delete;
void cuda_event(const Event&&) = delete;

namespace detail {
// Has cubex treat `region` as used by all the work that is queued on `stream`, now or later.
void lend(const Stream& stream, Region region);
}  // namespace detail

/// The device pointer of a buffer or a view, for the caller's own work on `stream`. The buffer may then be dropped
/// once that work is queued, if the stream is cubex's own.
template <class Memory> [[nodiscard]] auto* cuda_pointer(const Stream& stream, Memory&& memory) {
    using T = detail::Lent<Memory>;
    const detail::Region region = detail::lent_region(std::forward<Memory>(memory));
    void* const pointer = detail::native_pointer(region, Backend::cuda);
    detail::lend(stream, region);
    return static_cast<T*>(pointer);
}

}  // namespace cubex
