// A kernel with a seeded bug is a template, whose argument says whether the bug is mended.
#pragma once
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

template <bool wanted, class Statement> constexpr auto only_if(Statement) {
    if constexpr (wanted) {
        return Statement{};
    } else {
        return cubex::lang::block();
    }
}

#define TWINS(name) launcher(#name, name<false>), launcher(#name "_mended", name<true>)
