#include <cubex/interop/foreign_tensor.hpp>
#include <cubex/interop/host.hpp>

#include "common/adopt.hpp"
#include "common/work.hpp"

namespace cubex::detail {
namespace {

// DLPack's numbers for them.
enum Place : u8 { host = 1, cuda = 2, cuda_pinned = 3, cuda_managed = 13 };

std::string type_name(ForeignType type) {
    constexpr const char* names[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
    return text({type.code < std::size(names) ? names[type.code] : text({"code ", type.code, " of width "}),
                 type.bits,
                 type.lanes != 1 ? text({"x", type.lanes}) : ""});
}

std::string place_name(ForeignPlace place) {
    if (place.type == cuda) return text({"cuda:", place.index});
    return place.type == host ? "the host" : text({"a device of DLPack's type ", place.type});
}

bool reaches(const Adapter& device, ForeignPlace place) {
    if (device.is_host()) return place.type == host || place.type == cuda_pinned;
    return device.backend == Backend::cuda && (place.type == cuda_pinned || place.type == cuda_managed ||
                                               (place.type == cuda && std::cmp_equal(place.index, device.index)));
}

}  // namespace

Region adopt_foreign(const Device& device, const ForeignTensor& tensor, ForeignType wanted,
                     std::span<std::size_t> shape, std::span<std::size_t> strides, Owner owner) {
    const Adapter& adapter = Internals::state(device).adapter();
    const auto refuse = [&](std::initializer_list<Piece> why) {
        fail(ErrorCode::invalid_argument, {"cannot take a DLPack tensor on ", adapter.label(), ": ", text(why)});
    };
    if (!reaches(adapter, tensor.place)) refuse({"it lies on ", place_name(tensor.place)});
    if (tensor.type != wanted) refuse({"its elements are ", type_name(tensor.type), ", and not ", type_name(wanted)});
    if (!std::cmp_equal(tensor.rank, shape.size())) refuse({"it has ", tensor.rank, " axes, and not ", shape.size()});
    if (tensor.shape == nullptr) refuse({"it has no shape"});
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (tensor.shape[axis] < 0) refuse({"an extent is ", tensor.shape[axis]});
        shape[axis] = static_cast<std::size_t>(tensor.shape[axis]);
        if (tensor.strides != nullptr) strides[axis] = checked_stride(tensor.strides[axis], shape[axis]);
    }
    if (tensor.strides == nullptr) contiguous_strides(shape, strides);
    const u64 element_bytes = wanted.bits / 8U;
    return adopt_pointer(device,
                         adapter.is_host() ? Backend::cpu : Backend::cuda,
                         tensor.first,
                         {tensor_span(shape, strides, ~std::size_t{0}), element_bytes, element_bytes},
                         std::move(owner));
}

ForeignPlace foreign_place(Region region) {
    if (region.allocation == nullptr) return {host, 0};
    const Adapter& device = region.allocation->device->adapter;
    if (device.is_host()) return {host, 0};
    if (device.backend != Backend::cuda)
        fail(ErrorCode::invalid_argument, {"DLPack cannot describe memory of ", device.label(), ": use vulkan_buffer"});
    return region.allocation->host != nullptr ? ForeignPlace{cuda_pinned, 0}
                                              : ForeignPlace{cuda, static_cast<int>(device.index)};
}

void* foreign_address(Region region) {
    return region.bytes == 0 ? nullptr : reinterpret_cast<void*>(address_of(region));
}

Share share(Region region) {
    if (region.allocation == nullptr) return nullptr;
    // The taker orders its work after a stream that is its own, but knows nothing of cubex's.
    const StreamState* const home = region.allocation->ledger.home.get();
    if (home != nullptr && home->kind != StreamState::Kind::adopted) settle(*region.allocation);
    return keep_alive(region);
}

}  // namespace cubex::detail
