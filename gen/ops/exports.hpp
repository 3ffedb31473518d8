// What the export lists of cubex-ops share.
#pragma once
#include <cubex/generate.hpp>
#include <cubex/kernels/detail/calling.hpp>

#include "contract.hpp"

namespace cubex::detail::ops {

using namespace blocks;

inline constexpr int rank = kernel_rank;

template <class First, class... Rest> constexpr auto each_of(Among<First, Rest...>) {
#ifdef __clang_analyzer__
    return types<First>;  // the linter would read the same lines again for each of the rest
#else
    return types<First, Rest...>;
#endif
}

}  // namespace cubex::detail::ops
