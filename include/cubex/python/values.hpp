// Python's numbers, sequences and mappings as the bytes of a launcher's scalar.
#pragma once
#include <nanobind/nanobind.h>

#include <cstring>
#include <cubex/element_type.hpp>
#include <string>
#include <vector>

namespace cubex::detail::python {

namespace nb = nanobind;

// Why an argument is refused, in words that follow its name.
struct Refusal {
    PyObject* kind;
    std::string words;
};

inline Refusal must_be(const std::string& wanted, nb::handle given) {
    return {PyExc_TypeError, " must be " + wanted + ", and is " + nb::inst_name(given).c_str()};
}

template <class T> void store_number(nb::handle given, std::byte* to) {
    T value{};
    if constexpr (std::is_same_v<T, bool>) {
        if (!nb::try_cast(given, value)) throw must_be("a bool", given);
    } else if constexpr (std::is_integral_v<T>) {
        const nb::object whole = nb::steal(PyNumber_Index(given.ptr()));
        PyErr_Clear();
        if (!whole) throw must_be("an int", given);
        if (!nb::try_cast(whole, value)) {
            throw Refusal{PyExc_OverflowError,
                          std::string(" is ") + nb::repr(given).c_str() + ", and must be from " +
                              std::to_string(std::numeric_limits<T>::min()) + " to " +
                              std::to_string(std::numeric_limits<T>::max())};
        }
    } else {
        double wide = 0;
        if (!nb::try_cast(given, wide)) throw must_be("a float", given);
        value = static_cast<T>(wide);
    }
    std::memcpy(to, &value, sizeof value);
}

// A number, a sequence of one form, or a struct, whose parts have names.
struct Form {
    void store(nb::handle given, std::byte* to) const {
        if (number != nullptr) return number(given, to + offset);
        if (count == 0) {
            for (const Form& member : parts) {
                const nb::object value = nb::isinstance<nb::dict>(given)
                                             ? nb::borrow<nb::dict>(given).get(member.name, nb::handle())
                                             : nb::getattr(given, member.name, nb::handle());
                if (!value) throw must_be(std::string("a dict or an object with ") + member.name, given);
                store_part(member, value, to + offset, std::string(".") + member.name);
            }
            return;
        }
        const nb::object all = is_complex && PyNumber_Check(given.ptr()) != 0
                                   ? nb::make_tuple(given.attr("real"), given.attr("imag"))
                                   : nb::borrow(given);
        if (PySequence_Check(all.ptr()) == 0 || nb::len(all) != count)
            throw must_be("a sequence of " + std::to_string(count), given);
        for (std::size_t i = 0; i < count; ++i)
            store_part(parts[0], all[i], to + offset + i * stride, '[' + std::to_string(i) + ']');
    }

    void (*number)(nb::handle, std::byte*) = nullptr;
    std::vector<Form> parts{};
    std::size_t count = 0;  // of a sequence, whose elements are so many bytes apart
    std::size_t stride = 0;
    bool is_complex = false;
    const char* name = nullptr;  // of a member, and where it lies
    std::size_t offset = 0;

private:
    static void store_part(const Form& part, nb::handle given, std::byte* to, const std::string& path) try {
        part.store(given, to);
    } catch (const Refusal& refusal) {
        throw Refusal{refusal.kind, path + refusal.words};
    }
};

}  // namespace cubex::detail::python
