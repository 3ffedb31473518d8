// Functions that stand in for operations.
#pragma once
#include <map>
#include <optional>
#include <tuple>

#include "ir/function.hpp"
#include "polyfills/polyfills.hpp"

namespace cubex::detail::gen {

class Library {
public:
    explicit Library(void (*define)(polyfills::Definitions&));

    // The first that was defined for one of these needs, or null. It is read when it is first wanted.
    [[nodiscard]] const Function* find(const Inst& inst, u32 needs) const;

private:
    struct Entry {
        polyfills::Definition definition;
        mutable std::optional<Function> function;
    };

    std::multimap<std::tuple<Op, Elem, Elem>, Entry> entries_;
};

// Those that any target may ask for.
const Library& common_polyfills();

}  // namespace cubex::detail::gen
