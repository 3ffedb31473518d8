// What the kernel files share.
#pragma once
#include <boost/hana/concat.hpp>
#include <boost/hana/flatten.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/unpack.hpp>
#include <cubex/generate.hpp>
#include <cubex/kernels/functions.hpp>

#include "common/types.hpp"

namespace cubex_ops {

using namespace cubex::kernels;

inline constexpr int rank = kernel_rank;

template <class First, class... Rest> constexpr auto each_of(Among<First, Rest...>) {
#ifdef __clang_analyzer__
    return types<First>;  // the linter would read the same lines again for each of the rest
#else
    return types<First, Rest...>;
#endif
}

constexpr auto each_of(Among<>) { return types<>; }

// A launcher of `make.operator()<Ts...>()` for each choice of a type from every list. It is left out if there is none.
template <class Make, class... Lists> auto launcher_for(const char* name, Make make, Lists... lists) {
    if constexpr ((std::is_same_v<Lists, Among<>> || ...)) {
        return boost::hana::make_tuple();
    } else {
        return boost::hana::make_tuple(launcher(name, decltype(variants(each_of(lists)..., make)){}));
    }
}

template <class... Launchers> int export_all(int argc, char** argv, Launchers... launchers) {
    return boost::hana::unpack(boost::hana::flatten(boost::hana::make_tuple(launchers...)),
                               [&](auto... each) { return generate(argc, argv, each...); });
}

}  // namespace cubex_ops
