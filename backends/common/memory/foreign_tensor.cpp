#include <cubex/interop/foreign_tensor.hpp>
#include <cubex/interop/host.hpp>

#include "common/memory/adopt.hpp"
#include "common/streams/work.hpp"

namespace cubex::detail {
namespace {

constexpr int host_place = 1;  // DLPack's number for it

std::string type_name(ForeignType type) {
    constexpr const char* names[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
    return concat(type.code < std::size(names) ? names[type.code] : concat("code ", type.code, " of width "),
                  type.bits,
                  type.lanes != 1 ? concat("x", type.lanes) : "");
}

std::string place_name(ForeignPlace place) {
    if (place.type == host_place) return "the host";
    for (const AboutBackend* backend : all_backends) {
        if (place.type != 0 && place.type == backend->dlpack.own) return concat(backend->name, ':', place.index);
    }
    return concat("a device of DLPack's type ", place.type);
}

bool reaches(const Adapter& device, ForeignPlace place) {
    const auto& places = about(device.backend).dlpack;
    if (place.type <= 0 || place.type >= 32) return false;
    if (place.type == places.own) return device.is_host() || std::cmp_equal(place.index, device.index);
    return place.type == places.pinned || (places.others >> place.type & 1) != 0;
}

}  // namespace

Region adopt_foreign(const Device& device, const ForeignTensor& tensor, ForeignType wanted,
                     std::span<std::size_t> shape, std::span<std::size_t> strides, Owner owner) {
    const Adapter& adapter = Internals::state(device).adapter();
    const auto refuse = [&](std::initializer_list<Piece> why) {
        fail(ErrorCode::invalid_argument, {"cannot take a DLPack tensor on ", adapter.label(), ": ", concat(why)});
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
                         adapter.backend,
                         tensor.first,
                         {tensor_span(shape, strides, ~std::size_t{0}), element_bytes, element_bytes},
                         std::move(owner));
}

ForeignPlace foreign_place(Region region) {
    if (region.allocation == nullptr) return {host_place, 0};
    const Adapter& device = region.allocation->device->adapter;
    const AboutBackend& backend = about(device.backend);
    if (backend.dlpack.own == 0)
        fail(ErrorCode::invalid_argument,
             {"DLPack cannot describe memory of ", device.label(), ": use ", backend.name, "_buffer"});
    if (region.allocation->host != nullptr) return {backend.dlpack.pinned, 0};
    return {backend.dlpack.own, static_cast<int>(device.index)};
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
