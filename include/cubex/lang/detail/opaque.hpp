// Catches C++ asking for the value of a kernel's expression.
#pragma once
#include <type_traits>

namespace cubex::detail::front {

#define CUBEX_AS_CONDITION \
    "cubex: C++'s `if`, `?:` and loops cannot see a kernel's values: use if_, select, for_ or while_"
#define CUBEX_AS_NUMBER                                                                                              \
    "cubex: C++ cannot have a kernel's value as a number: name it with let or an `auto` parameter, convert it with " \
    "cast<T>, and index a constant array as table<array>"

#ifdef __clang__

// A static_assert would lie too deep for the user's line to stay in clang's backtrace.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wgcc-compat"
struct Opaque {
    template <class T>
        requires std::is_arithmetic_v<T>
    constexpr operator T() const __attribute__((diagnose_if(std::is_same_v<T, bool>, CUBEX_AS_CONDITION, "error"),
                                                diagnose_if(!std::is_same_v<T, bool>, CUBEX_AS_NUMBER, "error"))) {
        return {};
    }
};
#pragma clang diagnostic pop

#else

template <class T> struct Peeked : std::true_type {
    static_assert(!std::is_same_v<T, bool>, CUBEX_AS_CONDITION);
    static_assert(std::is_same_v<T, bool>, CUBEX_AS_NUMBER);
};

// Unlike the body, `noexcept` is worked out at once, and inside decltype too.
struct Opaque {
    template <class T>
        requires std::is_arithmetic_v<T>
    constexpr operator T() const noexcept(Peeked<T>::value) {
        return {};
    }
};

#endif

#undef CUBEX_AS_NUMBER
#undef CUBEX_AS_CONDITION

}  // namespace cubex::detail::front
