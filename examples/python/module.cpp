// A Python module whose kernel works on the very memory of PyTorch's and NumPy's arrays.
#include <nanobind/nanobind.h>

#include <cubex/interop/cuda.hpp>
#include <cubex/interop/dlpack.hpp>
#include <map>

#include "gated.cubex.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace {

// Where work on an array goes: for one of CUDA, on PyTorch's current stream. The streams stay, and keep their devices
// open.
const cubex::Stream& stream_for(nb::handle array) {
    const nb::object place = array.attr("__dlpack_device__")();
    if (nb::cast<int>(nb::int_(place[0])) != kDLCUDA) {
        static const cubex::Stream host = cubex::Device::open("cpu").stream();
        return host;
    }
    const int index = nb::cast<int>(place[1]);
    const nb::object current = nb::module_::import_("torch.cuda").attr("current_stream")(index);
    auto* const handle = reinterpret_cast<CUstream_st*>(nb::cast<std::uintptr_t>(current.attr("cuda_stream")));

    static std::map<std::pair<int, CUstream_st*>, cubex::Stream> adopted;
    if (const auto known = adopted.find({index, handle}); known != adopted.end()) return known->second;
    const cubex::Device device = cubex::Device::open("cuda:" + std::to_string(index));
    return adopted.emplace(std::pair(index, handle), cubex::adopt_cuda_stream(device, handle)).first->second;
}

// A loan is enough. PyTorch reuses its memory in the order of this stream, and dropping one of the host's memory waits
// for the work on it.
template <class T> cubex::Adopted<cubex::Tensor<T, 2>> borrow(const cubex::Stream& stream, nb::handle array) {
    nb::object consumer = nb::none();
    if (stream.device().backend() == cubex::Backend::cuda) {
        constexpr std::uintptr_t default_stream = 1;  // DLPack's name for stream 0
        consumer = nb::int_(std::max(reinterpret_cast<std::uintptr_t>(cubex::cuda_stream(stream)), default_stream));
    }
    const nb::object capsule =
        array.attr("__dlpack__")("stream"_a = consumer, "max_version"_a = nb::make_tuple(1, 0), "copy"_a = false);
    const auto* lent =
        static_cast<DLManagedTensorVersioned*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor_versioned"));
    if (lent == nullptr) throw nb::python_error();
    if (!std::is_const_v<T> && (lent->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0)
        throw std::runtime_error("out is read-only");
    return cubex::from_dlpack<T, 2>(stream.device(), lent->dl_tensor);
}

void swiglu(nb::handle gate, nb::handle x, nb::handle out) {
    const cubex::Stream& stream = stream_for(out);
    gated::swiglu(stream,
        borrow<const float>(stream, gate),
        borrow<const float>(stream, x),
        borrow<float>(stream, out));
}

}  // namespace

NB_MODULE(gated, module) {
    module.def(
        "swiglu",
        swiglu,
        "gate"_a,
        "x"_a,
        "out"_a,
        "Stores x * silu(gate) in out. Each is a float32 matrix of any strides, and an extent of 1 is broadcast.");
}
