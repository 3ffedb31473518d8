// Registers an Operator with `torch.library`.
#pragma once
#include <cubex/python/operator.hpp>

namespace cubex::detail::python {

// An operator's kernel for autograd on one kind of device. PyTorch's general one calls the dispatcher again, which is
// most of a call's time, and which plain tensors do not need.
struct AutogradKernel {
    nb::object operator()(nb::handle keys, const nb::args& given) const {
        static const nb::handle level = interned("_current_level");
        static const nb::handle bits = interned("raw_repr");
        const auto is_dual = [&](nb::handle tensor) {
            return !forward_mode.attr("unpack_dual")(tensor).attr("tangent").is_none();
        };
        // PyTorch itself would drop the tangent, with no error.
        if (nb::cast<int>(nb::getattr(forward_mode, level, nb::int_(0))) >= 0 && own->any_learned(given, is_dual))
            own->refuse(PyExc_NotImplementedError, "this operator has no forward-mode derivative");
        const auto is_recorded = [&](nb::handle tensor) { return torch->is_recorded(tensor); };
        if (own->has_tensor_lists()) own->refuse_gaps(given, is_recorded);
        if (own->has_tensor_lists() || !keys.attr(bits)().equal(plain_keys)) return general(keys, *given);
        return own->any_learned(given, is_recorded) ? recorded(*given) : own->forward(given);
    }

    std::shared_ptr<const Operator> own;
    const Torch* torch;
    nb::object forward_mode;
    nb::object recorded;
    nb::object plain_keys;
    nb::object general;
};

// Its forward pass as a step that autograd records.
inline nb::object recorded_call(const nb::module_& torch, const std::shared_ptr<const Operator>& own,
                                const nb::str& name, const nb::object& backward) {
    const nb::dict builtins = nb::builtins();
    nb::dict methods;
    // Compiled autograd takes only a function that is written in Python.
    nb::dict scope;
    scope["backward"] = backward;
    methods["backward"] = builtins["staticmethod"](builtins["eval"]("lambda *given: backward(*given)", scope));
    methods["forward"] = builtins["staticmethod"](nb::cpp_function([own](nb::handle context, const nb::args& given) {
        nb::object result = own->forward(given);
        own->save(context, given, result);
        return result;
    }));
    const nb::object base = torch.attr("autograd").attr("Function");
    return base.type()(name, nb::make_tuple(base), methods).attr("apply");
}

inline nb::object register_operator(const std::shared_ptr<const Operator>& own, const nb::str& space,
                                    const nb::str& name) {
    using namespace nb::literals;
    const nb::module_ torch = nb::module_::import_("torch");
    const nb::object registry = torch.attr("library");
    nb::object library = registry.attr("Library")(space, "FRAGMENT");
    library.attr("define")(own->schema().c_str(), "tags"_a = torch.attr("Tag").attr("pt2_compliant_tag"));
    nb::object made = torch.attr("ops").attr(space).attr(name).attr("default");

    const nb::object forward = nb::cpp_function([own](const nb::args& given) { return own->forward(given); });
    const nb::object fake = nb::cpp_function([own](const nb::args& given) { return own->fake(given); });
    const nb::object backward =
        nb::cpp_function([own](nb::handle context, const nb::args& seeds) { return own->backward(context, seeds); });
    const nb::object save = nb::cpp_function(
        [own](nb::handle context, const nb::tuple& given, nb::handle result) { own->save(context, given, result); },
        "ctx"_a,
        "inputs"_a,
        "output"_a.none());
    library.attr("impl")(made, forward, "CompositeExplicitAutograd");
    registry.attr("register_fake")(made, fake, "lib"_a = library);
    registry.attr("register_autograd")(made, backward, "setup_context"_a = save, "lib"_a = library);

    const nb::object keys = torch.attr("DispatchKey");
    const nb::object recorded = recorded_call(torch, own, name, backward);
    for (const auto& [device, key] : {std::pair("CPU", "AutogradCPU"), std::pair("CUDA", "AutogradCUDA")}) {
        const AutogradKernel kernel{
            .own = own,
            .torch = Torch::loaded(),
            .forward_mode = nb::module_::import_("torch.autograd.forward_ad"),
            .recorded = recorded,
            .plain_keys =
                torch.attr("DispatchKeySet")(keys.attr(device)).attr("add")(keys.attr(key)).attr("raw_repr")(),
            .general = registry.attr("get_kernel")(made, key).attr("call_boxed")};
        library.attr("impl")(made, nb::cpp_function(kernel), key, "with_keyset"_a = true);
    }
    // An operator lasts as long as its library, and PyTorch may hold these functions until the process ends.
    library.release();
    nb::set_leak_warnings(false);
    return made;
}

// The launcher that the last part of an operator's name stands for.
inline const Function& launcher_of(const Functions& functions, const std::string& name) {
    const std::size_t colons = name.find("::");
    const auto is_named = [&](const auto& function) {
        return colons != std::string::npos && colons != 0 && name.substr(colons + 2) == function->name;
    };
    const auto found = std::ranges::find_if(functions, is_named);
    if (found == functions.end())
        raise(PyExc_ValueError, name + ": an operator's name is a namespace, ::, and a launcher of this module");
    if (std::ranges::count_if(functions, is_named) != 1)
        raise(PyExc_TypeError, name + ": an operator has one signature, and this launcher has several");
    return **found;
}

inline void define_torch_operator(nb::module_& module, const char* own_name, const char* signature,
                                  const Functions& functions) {
    using namespace nb::literals;
    const auto make = [functions](const char* text, nb::object allocate, nb::object backward, bool saves_outputs) {
        const std::string name = text;
        const Function& function = launcher_of(functions, name);
        if (!nb::isinstance<nb::callable>(allocate)) raise(PyExc_TypeError, name + ": allocate must be a function");
        if (!backward.is_none() && !nb::isinstance<nb::callable>(backward))
            raise(PyExc_TypeError, name + ": backward must be a function");
        return register_operator(
            std::make_shared<const Operator>(name, function, std::move(allocate), std::move(backward), saves_outputs),
            nb::str(text, name.find("::")),
            nb::str(function.name));
    };
    module.def(own_name,
               make,
               "name"_a,
               "allocate"_a.none(),
               "backward"_a.none() = nb::none(),
               nb::kw_only(),
               "saves_outputs"_a = false,
               nb::sig(signature));
}

}  // namespace cubex::detail::python
