// Borrows the memory of a Python array through DLPack, whose structures are declared here by their layout.
#pragma once
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cubex/interop/foreign_tensor.hpp>
#include <utility>

namespace cubex::detail::python {

namespace nb = nanobind;
using DlTensor = nb::dlpack::dltensor;

struct DlVersioned {
    u32 major, minor;
    void* context;
    void (*deleter)(DlVersioned*);
    u64 flags;
    DlTensor tensor;
};

// What a type of array may offer, so that a call runs no Python.
struct DlExchange {
    u32 major, minor;
    const DlExchange* older;
    void* unused[3];
    int (*describe)(void* array, DlTensor* tensor);
    int (*current_stream)(int place, int index, void** stream);
};

inline constexpr ForeignPlace on_host{1, 0};
inline constexpr int on_cuda = 2;
inline constexpr u8 complex_code = 5;

// All but integers and bool.
inline bool is_floating(ForeignType type) { return type.code > 1 && type.code != 6; }

// Pinned memory counts as the host's, and managed memory as its GPU's.
inline ForeignPlace plain_place(int type, int index) {
    return type == 1 || type == 3 ? on_host : ForeignPlace{type == 13 ? on_cuda : type, index};
}

inline std::string name_of(ForeignPlace place) {
    if (place.type == on_host.type) return "the CPU";
    return place.type == on_cuda ? "cuda:" + std::to_string(place.index)
                                 : "a device of DLPack's type " + std::to_string(place.type);
}

inline std::string name_of(ForeignType type) {
    constexpr const char* kinds[] = {"int", "uint", "float", "handle", "bfloat", "complex"};
    if (type.lanes != 1) return "a vector type";
    if (type.code < std::size(kinds)) return kinds[type.code] + std::to_string(type.bits);
    if (type.code == 10 || type.code == 12) return type.code == 10 ? "float8_e4m3fn" : "float8_e5m2";
    return type.code == 6 ? "bool" : "DLPack's type " + std::to_string(type.code);
}

// The attribute of that name, or nothing. It makes no string and no exception where there is one.
inline nb::object attribute(nb::handle object, nb::handle name) { return nb::getattr(object, name, nb::handle()); }
inline nb::handle interned(const char* name) { return PyUnicode_InternFromString(name); }

// Null if the type offers none. DLPack lets a consumer remember the answer.
inline const DlExchange* exchange_of(nb::handle type) {
    static const nb::handle name = interned("__dlpack_c_exchange_api__");
    static nb::handle last_type;
    static const DlExchange* last = nullptr;
    if (type.is(last_type)) return last;
    const nb::object offer = attribute(type, name);
    if (!offer || PyCapsule_IsValid(offer.ptr(), "dlpack_exchange_api") == 0) return nullptr;
    const auto* exchange = static_cast<const DlExchange*>(PyCapsule_GetPointer(offer.ptr(), "dlpack_exchange_api"));
    while (exchange != nullptr && exchange->major != 1) exchange = exchange->older;
    if (exchange == nullptr || exchange->describe == nullptr) return nullptr;
    last = exchange;
    // Held, so that no other type takes its address.
    std::exchange(last_type, type.inc_ref()).dec_ref();
    return exchange;
}

struct Array {
    // Takes what needs no stream. Returns whether it is an array at all.
    bool inspect() {
        exchange = exchange_of(object.type());
        if (exchange != nullptr) {
            if (exchange->describe(object.ptr(), &tensor) != 0) throw nb::python_error();
            place = plain_place(tensor.device.device_type, tensor.device.device_id);
            return true;
        }
        if (!nb::hasattr(object, "__dlpack__")) return false;
        const nb::object both = object.attr("__dlpack_device__")();
        place = plain_place(nb::cast<int>(nb::int_(both[0])), nb::cast<int>(both[1]));
        return true;
    }

    // Takes the rest. The array's library orders its own work before that of the stream.
    void borrow(void* stream) {
        using namespace nb::literals;
        if (exchange != nullptr) return;
        nb::object consumer = nb::none();
        // To DLPack, CUDA's default stream is 1.
        if (place.type == on_cuda)
            consumer = nb::int_(std::max<std::uintptr_t>(reinterpret_cast<std::uintptr_t>(stream), 1));
        const nb::object lend = object.attr("__dlpack__");
        try {
            capsule = lend("stream"_a = consumer, "max_version"_a = nb::make_tuple(1, 0), "copy"_a = false);
        } catch (const nb::python_error& error) {
            // So DLPack has a library from before its version 1 refuse those keywords.
            if (!error.matches(PyExc_TypeError)) throw;
            capsule = lend("stream"_a = consumer);
        }
        const bool is_versioned = PyCapsule_IsValid(capsule.ptr(), "dltensor") == 0;
        const void* lent = PyCapsule_GetPointer(capsule.ptr(), is_versioned ? "dltensor_versioned" : "dltensor");
        if (lent == nullptr) throw nb::python_error();
        tensor = is_versioned ? static_cast<const DlVersioned*>(lent)->tensor : *static_cast<const DlTensor*>(lent);
        is_read_only = is_versioned && (static_cast<const DlVersioned*>(lent)->flags & 1) != 0;
    }

    // PyTorch may only note that a view is negated or conjugated, and DLPack cannot say so.
    [[nodiscard]] bool is_lazy() const {
        static const nb::handle names[] = {interned("is_neg"), interned("is_conj")};
        const auto holds = [&](nb::handle name) {
            const nb::object test = attribute(object.type(), name);
            return test && test(object).ptr() == Py_True;
        };
        return exchange != nullptr && (holds(names[0]) || (tensor.dtype.code == complex_code && holds(names[1])));
    }

    [[nodiscard]] const void* first() const { return static_cast<const u8*>(tensor.data) + tensor.byte_offset; }
    [[nodiscard]] ForeignType type() const { return {tensor.dtype.code, tensor.dtype.bits, tensor.dtype.lanes}; }
    [[nodiscard]] std::size_t rank() const { return static_cast<std::size_t>(tensor.ndim); }
    [[nodiscard]] std::size_t extent(std::size_t axis) const { return static_cast<std::size_t>(tensor.shape[axis]); }
    // Of the axes from this one on.
    [[nodiscard]] std::size_t size(std::size_t first = 0) const {
        std::size_t all = 1;
        for (std::size_t axis = first; axis < rank(); ++axis) all *= extent(axis);
        return all;
    }
    // That of an axis of one element, or of an empty array, may be anything, and is taken to be the row-major one.
    [[nodiscard]] i64 stride(std::size_t axis) const {
        const bool counts = tensor.strides != nullptr && extent(axis) != 1 && size() != 0;
        return counts ? tensor.strides[axis] : static_cast<i64>(size(axis + 1));
    }
    [[nodiscard]] bool is_contiguous(std::size_t first) const {
        for (std::size_t axis = first; axis < rank(); ++axis) {
            if (stride(axis) != static_cast<i64>(size(axis + 1))) return false;
        }
        return true;
    }
    [[nodiscard]] std::string shape() const {
        std::string all;
        for (std::size_t axis = 0; axis < rank(); ++axis) all += (axis == 0 ? "" : ", ") + std::to_string(extent(axis));
        return '[' + all + ']';
    }

    nb::object object;
    const DlExchange* exchange = nullptr;
    ForeignPlace place{};
    DlTensor tensor{};
    nb::object capsule{};
    bool is_read_only = false;
};

}  // namespace cubex::detail::python
