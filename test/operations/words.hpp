// Every result leaves its kernel as a u64, so that one kernel serves results of many types.
#pragma once
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

#include "rows.hpp"

namespace operations {

using namespace cubex::lang;

// A scalar where `n` is 0.
template <class T, int n> using Lanes = std::conditional_t<n == 0, T, Line<T, n>>;

// A float's bits, or an integer's value. Extending that shows a narrow integer that was not wrapped.
template <class X> constexpr auto word(X x) {
    using T = scalar_t<X>;
    if constexpr (Int<T> || std::is_same_v<T, bool>) {
        return cast<u64>(std::move(x));
    } else {
        return cast<u64>(bit_cast<Bits<T>>(std::move(x)));
    }
}

}  // namespace operations
