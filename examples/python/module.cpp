// A Python module whose kernel works on the very memory of PyTorch's and NumPy's arrays.
#include <nanobind/nanobind.h>

#include <cubex/interop/cuda.hpp>
#include <cubex/interop/dlpack.hpp>
#include <map>

#include "gated.cubex.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace {

// A device closes with its last handle, so these stay.
const cubex::Device& open_once(const std::string& id) {
    static std::map<std::string, cubex::Device> devices;
    const auto known = devices.find(id);
    return known != devices.end() ? known->second : devices.emplace(id, cubex::Device::open(id)).first->second;
}

// Where work on an array goes: for one of CUDA, on PyTorch's current stream.
class Site {
public:
    explicit Site(nb::handle array) : stream_(stream_for(array)) {}

    [[nodiscard]] const cubex::Stream& stream() const { return stream_; }

    // The array's owner has the stream wait for its own work. The tensor keeps the array alive until ours has ended.
    template <class T> cubex::Adopted<cubex::Tensor<T, 2>> take(nb::handle array) const {
        nb::object stream = nb::none();
        if (stream_.device().backend() == cubex::Backend::cuda) {
            constexpr std::uintptr_t default_stream = 1;  // DLPack's name for stream 0
            stream = nb::int_(std::max(reinterpret_cast<std::uintptr_t>(cubex::cuda_stream(stream_)), default_stream));
        }
        const nb::object capsule =
            array.attr("__dlpack__")("stream"_a = stream, "max_version"_a = nb::make_tuple(1, 0), "copy"_a = false);
        void* const managed = PyCapsule_GetPointer(capsule.ptr(), "dltensor_versioned");
        if (managed == nullptr) throw nb::python_error();
        PyCapsule_SetName(capsule.ptr(), "used_dltensor_versioned");
        return cubex::from_dlpack<T, 2>(stream_.device(), static_cast<DLManagedTensorVersioned*>(managed));
    }

private:
    static cubex::Stream stream_for(nb::handle array) {
        const nb::object place = array.attr("__dlpack_device__")();
        if (nb::cast<int>(nb::int_(place[0])) != kDLCUDA) return open_once("cpu").stream();
        const int index = nb::cast<int>(place[1]);
        const nb::object current = nb::module_::import_("torch.cuda").attr("current_stream")(index);
        return cubex::adopt_cuda_stream(
            open_once("cuda:" + std::to_string(index)),
            reinterpret_cast<CUstream_st*>(nb::cast<std::uintptr_t>(current.attr("cuda_stream"))));
    }

    cubex::Stream stream_;
};

void swiglu(nb::handle gate, nb::handle x, nb::handle out) {
    const Site site(out);
    const auto gates = site.take<const float>(gate);
    const auto inputs = site.take<const float>(x);
    const auto outputs = site.take<float>(out);
    gated::swiglu(site.stream(), gates, inputs, outputs);
    // The host's arrays have no stream, so their results must be there on return.
    if (site.stream().device().backend() == cubex::Backend::cpu) site.stream().synchronize();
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
