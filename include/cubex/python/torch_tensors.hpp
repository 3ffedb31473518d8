// What DLPack does not say of a PyTorch tensor, and autograd must know.
#pragma once
#include <cubex/python/arrays.hpp>

namespace cubex::detail::python {

class Torch {
public:
    // Null until the program has imported it.
    static const Torch* loaded() {
        static const nb::handle name = interned("torch");
        static Torch known;
        if (known.tensor_) return &known;
        const nb::object module = nb::steal(PyImport_GetModule(name.ptr()));
        if (!module || !nb::hasattr(module, "autograd")) return nullptr;
        const auto kept = [](nb::object value) { return value.release(); };
        known.is_grad_enabled_ = kept(module.attr("is_grad_enabled"));
        known.increment_version_ = kept(module.attr("autograd").attr("graph").attr("increment_version"));
        known.tensor_ = kept(module.attr("Tensor"));
        return &known;
    }

    [[nodiscard]] bool owns(nb::handle array) const {
        return PyObject_TypeCheck(array.ptr(), reinterpret_cast<PyTypeObject*>(tensor_.ptr())) != 0;
    }

    [[nodiscard]] bool is_recorded(nb::handle tensor) const {
        static const nb::handle name = interned("requires_grad");
        return nb::cast<bool>(tensor.attr(name)) && nb::cast<bool>(is_grad_enabled_());
    }

    // A backward pass that saved the old values then raises.
    void note_change(nb::handle tensor) const { increment_version_(tensor); }

private:
    nb::handle tensor_;
    nb::handle is_grad_enabled_;
    nb::handle increment_version_;
};

}  // namespace cubex::detail::python
