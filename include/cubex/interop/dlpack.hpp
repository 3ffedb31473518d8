// Tensors to and from other frameworks, with no copy, on CUDA and on the CPU. It needs DLPack's own header.
#pragma once
#include <dlpack/dlpack.h>

#include <cubex/interop/foreign_tensor.hpp>

namespace cubex {
namespace detail {

// DLPack's codes, by number, since its older headers lack some.
template <class T> constexpr u8 dlpack_code() {
    constexpr bool is_fp8 = std::is_same_v<T, e4m3> || std::is_same_v<T, e5m2>;
    static_assert(std::is_arithmetic_v<T> || std::is_same_v<T, f16> || std::is_same_v<T, bf16> || is_fp8,
                  "cubex: DLPack has no type for this element");
    if (std::is_same_v<T, bool>) return 6;
    if (std::is_integral_v<T>) return std::is_signed_v<T> ? 0 : 1;
    if (is_fp8) return std::is_same_v<T, e4m3> ? 10 : 12;
    return std::is_same_v<T, bf16> ? 4 : 2;
}

template <class T> constexpr ForeignType dlpack_type{dlpack_code<std::remove_const_t<T>>(), 8 * sizeof(T), 1};

template <class T, std::size_t rank>
Adopted<Tensor<T, rank>> adopt_tensor(const Device& device, const DLTensor& tensor, Owner owner) {
    const ForeignTensor foreign{static_cast<const u8*>(tensor.data) + tensor.byte_offset,
                                {tensor.device.device_type, tensor.device.device_id},
                                {tensor.dtype.code, tensor.dtype.bits, tensor.dtype.lanes},
                                tensor.ndim,
                                tensor.shape,
                                tensor.strides};
    std::size_t shape[rank];
    std::size_t strides[rank];
    return adopted<T, rank>(adopt_foreign(device, foreign, dlpack_type<T>, shape, strides, std::move(owner)),
                            shape,
                            strides);
}

template <class Managed> Owner own(Managed* managed) {
    if (managed == nullptr) throw Error(ErrorCode::invalid_argument, "the DLPack tensor is null");
    return Owner(managed, [](Managed* done) {
        if (done->deleter != nullptr) done->deleter(done);
    });
}

template <class Managed, class T, std::size_t rank> Managed* export_tensor(const Tensor<T, rank>& tensor) {
    struct Export {
        Managed managed{};  // NOLINT(bugprone-invalid-enum-default-initialization): its device is set below
        Share share;
        std::int64_t shape[rank]{};
        std::int64_t strides[rank]{};
    };
    auto made = std::make_unique<Export>();
    const Region region = Internals::region(tensor.storage());
    const ForeignPlace place = foreign_place(region);
    made->share = share(region);
    for (std::size_t axis = 0; axis < rank; ++axis) {
        made->shape[axis] = static_cast<std::int64_t>(tensor.shape()[axis]);
        made->strides[axis] = static_cast<std::int64_t>(tensor.strides()[axis]);
    }
    made->managed.dl_tensor = {foreign_address(region),
                               {static_cast<DLDeviceType>(place.type), place.index},
                               rank,
                               {dlpack_type<T>.code, dlpack_type<T>.bits, 1},
                               made->shape,
                               made->strides,
                               0};
    made->managed.manager_ctx = made.get();
    made->managed.deleter = [](Managed* done) { delete static_cast<Export*>(done->manager_ctx); };
    return &made.release()->managed;
}

}  // namespace detail

/// Imports a DLPack tensor with no copy. It must have this element type and rank, and lie on this device. A `DLTensor`
/// is borrowed; a managed tensor, versioned or not, is taken over.
template <class T, std::size_t rank>
[[nodiscard]] Adopted<Tensor<T, rank>> from_dlpack(const Device& device, const DLTensor& tensor, Owner owner = {}) {
    return detail::adopt_tensor<T, rank>(device, tensor, std::move(owner));
}

/// Imports a managed DLPack tensor, and takes it over even if the call throws. Its deleter is called once cubex no
/// longer uses the memory.
template <class T, std::size_t rank>
[[nodiscard]] Adopted<Tensor<T, rank>> from_dlpack(const Device& device, DLManagedTensor* managed) {
    Owner owner = detail::own(managed);
    return detail::adopt_tensor<T, rank>(device, managed->dl_tensor, std::move(owner));
}

/// Exports a tensor as a `DLManagedTensor`, with no copy. The result keeps the buffer alive until its deleter is
/// called. It does not order the work on the tensor, so share a stream or synchronise first.
template <class T, std::size_t rank> [[nodiscard]] DLManagedTensor* to_dlpack(const Tensor<T, rank>& tensor) {
    static_assert(!std::is_const_v<T>, "cubex: only to_dlpack_versioned can say that a tensor is read-only");
    return detail::export_tensor<DLManagedTensor>(tensor);
}

#ifdef DLPACK_MAJOR_VERSION
/// Imports a versioned DLPack tensor, and takes it over even if the call throws. A read-only one needs a const `T`.
template <class T, std::size_t rank>
[[nodiscard]] Adopted<Tensor<T, rank>> from_dlpack(const Device& device, DLManagedTensorVersioned* managed) {
    Owner owner = detail::own(managed);
    if (managed->version.major != 1) {
        throw Error(ErrorCode::invalid_argument,
                    "the DLPack tensor has major version " + std::to_string(managed->version.major) + ", and not 1");
    }
    if (!std::is_const_v<T> && (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0)
        throw Error(ErrorCode::invalid_argument, "the DLPack tensor is read-only: ask for const elements");
    return detail::adopt_tensor<T, rank>(device, managed->dl_tensor, std::move(owner));
}

/// Exports a tensor as a `DLManagedTensorVersioned`, with no copy, and read-only if `T` is const. The result keeps the
/// buffer alive until its deleter is called. It does not order the work on the tensor.
template <class T, std::size_t rank>
[[nodiscard]] DLManagedTensorVersioned* to_dlpack_versioned(const Tensor<T, rank>& tensor) {
    auto* const managed = detail::export_tensor<DLManagedTensorVersioned>(tensor);
    managed->version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
    managed->flags = std::is_const_v<T> ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
    return managed;
}
#endif

}  // namespace cubex
