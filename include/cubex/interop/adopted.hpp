// Memory that someone else allocated.
#pragma once
#include <cubex/runtime.hpp>
#include <cubex/runtime/internals.hpp>

namespace cubex {

/// A `std::shared_ptr` to whatever keeps adopted memory alive. cubex drops it once no handle, graph or queued work uses
/// the memory.
using Owner = std::shared_ptr<const void>;

/// A `View` or a `Tensor` of memory that other code allocated. Launchers take it as they do a `Buffer`, and it may be
/// dropped while work on it is queued. It is a shared handle, and the views made from it keep the memory's `Owner` too.
template <class Lens> class Adopted : public Lens {
public:
    /// For cubex's own use: get one from `adopt_cuda_memory`, `adopt_vulkan_buffer`, `adopt_host_memory` or
    /// `from_dlpack`.
    Adopted(Lens lens, detail::Share share) : Lens(std::move(lens)), share_(std::move(share)) {}

private:
    detail::Share share_;
};

namespace detail {

// Takes over a region that was just adopted.
template <class T> Adopted<View<T>> adopted(Region region) {
    Share share(region.allocation, release);
    return {Internals::view<T>(region, keep_alive(region)), std::move(share)};
}

template <class T, std::size_t rank>
Adopted<Tensor<T, rank>> adopted(Region region, std::span<const std::size_t, rank> shape,
                                 std::span<const std::size_t, rank> strides) {
    Share share(region.allocation, release);
    return {{Internals::view<T>(region, keep_alive(region)), shape, strides}, std::move(share)};
}

struct Elements {
    u64 count;
    u64 bytes;  // of each
    u64 alignment;

    template <class T> static Elements of(u64 count) {
        static_assert(std::is_trivially_copyable_v<T>, "cubex: adopted elements must be trivially copyable");
        return {count, sizeof(T), alignof(T)};
    }
};

// Memory of CUDA or of the host, as `backend` says. Throws unless the device is of that kind and can reach it all.
Region adopt_pointer(const Device& device, Backend backend, const void* pointer, Elements elements, Owner owner);

// One allocation for all the memory of a device that the caller keeps alive, in which an offset is an address.
Share address_space(const Device& device);
// Waits for the work on it, and reports that. It uses no handle of a stream, which the caller may have destroyed.
void finish_work_in(const Share& address_space);

template <class T> std::true_type is_buffer(const Buffer<T>*);
std::false_type is_buffer(const void*);

// The region of a buffer or a view, for a function that gives its raw address or handle.
template <class Memory> Region lent_region(Memory&& memory) {
    static_assert(std::is_lvalue_reference_v<Memory> || !decltype(is_buffer(&memory))::value,
                  "cubex: a temporary buffer would be gone before its address is used: give it a name");
    return Internals::region(memory.view());
}

// The address of a region on a device of that kind, or else an error.
void* native_pointer(Region region, Backend backend);

}  // namespace detail
}  // namespace cubex
