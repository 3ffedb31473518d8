// A function of a generated module: it makes a call, and raises what went wrong.
#pragma once
#include <cubex/python/call.hpp>
#include <memory>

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
    void call(std::span<const nb::handle> arguments, nb::handle stream, Caller caller) const try {
        const Call whole_call(overloads, arguments, stream, caller);
    } catch (const Refused& refused) {
        if (!is_last) throw nb::next_overload();
        std::string label = stream_name;
        if (refused.nth < arguments.size()) {
            const Parameter& own = overloads[0].parameters[refused.nth];
            label =
                own.name + (own.is_sequence && refused.item != whole ? '[' + std::to_string(refused.item) + ']' : "");
            if (caller == Caller::torch_operator && own.is_output) label += ", from allocate,";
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

using Functions = std::vector<std::shared_ptr<const Function>>;

}  // namespace cubex::detail::python
