// What the source of a generated Python module calls. It needs nanobind.
#pragma once
#include <cubex/python/call.hpp>

namespace cubex::detail::python {

[[noreturn]] inline void raise(PyObject* kind, const std::string& words) {
    PyErr_SetString(kind, words.c_str());
    throw nb::python_error();
}

[[noreturn]] inline void raise(const Error& error) {
    const bool is_mistake = error.code() == ErrorCode::invalid_argument || error.code() == ErrorCode::no_variant;
    if (error.code() == ErrorCode::out_of_memory) raise(PyExc_MemoryError, error.what());
    raise(is_mistake ? PyExc_ValueError : PyExc_RuntimeError, error.what());
}

// One signature of a function.
struct Function {
    void call(std::span<const nb::handle> arguments, nb::handle stream) const try {
        const Call whole_call(overloads, arguments, stream);
    } catch (const Refused& refused) {
        if (!is_last) throw nb::next_overload();
        std::string label = stream_name;
        if (refused.nth < arguments.size()) {
            const Parameter& own = overloads[0].parameters[refused.nth];
            label =
                own.name + (own.is_sequence && refused.item != whole ? '[' + std::to_string(refused.item) + ']' : "");
        }
        raise(refused.why.kind, name + (": " + label) + refused.why.words);
    } catch (const Error& error) {
        raise(error);
    }

    const char* name;
    const char* signature;
    const char* stream_name;
    bool is_last;  // of those with its name and as many parameters
    std::vector<Overload> overloads;
};

template <std::size_t> using Given = nb::handle;

// It has `count` parameters, of which the first `required` have no default.
template <std::size_t count, std::size_t required> void define(nb::module_& module, const Function& function) {
    const auto keyword = [&]<std::size_t nth>() {
        const nb::arg named(function.overloads[0].parameters[nth].name);
        if constexpr (nth < required) {
            return nb::arg(named).none();
        } else {
            return nb::arg(named).none() = nb::none();
        }
    };
    [&]<std::size_t... nth>(std::index_sequence<nth...>) {
        const auto run = [function](Given<nth>... given, nb::handle stream) {
            function.call(std::array<nb::handle, count>{given...}, stream);
        };
        module.def(function.name,
                   run,
                   keyword.template operator()<nth>()...,
                   nb::kw_only(),
                   nb::arg(function.stream_name).none() = nb::none(),
                   nb::sig(function.signature));
    }(std::make_index_sequence<count>{});
}

inline void define_synchronize(nb::module_& module, const char* name) {
    module.def(name, [] {
        std::vector<Share> all;
        for (const auto& [key, queue] : queues()) all.push_back(queue.everything);
        try {
            const nb::gil_scoped_release others_may_run;
            for (const Share& memory : all) finish_work_in(memory);
        } catch (const Error& error) {
            raise(error);
        }
    });
}

}  // namespace cubex::detail::python
