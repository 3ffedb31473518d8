// Chooses the layout of each tile. Products fix theirs, which then spread to the tiles that they meet. Of those that
// are left, the largest takes one that suits its loads and stores, and so on. Where two differ, the tile is converted.
#pragma once
#include "passes/tiles/registers/layout.hpp"

namespace cubex::detail::gen::tiling {

class Layouts {
public:
    // Needs staged operands.
    Layouts(const Function& function, const Form& form);

    // Whether it follows from indices and scalars, so that it has no layout, and is worked out where it is used.
    [[nodiscard]] bool is_free(Value tile) const { return is_free_[tile->id]; }
    // Whether its users take what it is made from instead, so that units never hold it.
    [[nodiscard]] bool is_absorbed(Value tile) const;
    // Whether it is a map that only a store takes, and that is worked out there.
    [[nodiscard]] bool is_for_store(Value tile) const;
    [[nodiscard]] Layout of(Value tile) const { return layouts_[tile->id].value_or(usual(tile->type)); }
    [[nodiscard]] Layout usual(Type type) const;

    struct Sums {
        Engine engine;
        Arrangement arrangement;
    };
    // Of each variable that a product takes.
    std::map<Value, Sums> products;

private:
    void offer(Value tile, const Layout& layout);
    void offer_resized(Value tile, const Layout& layout);
    void offer_around(const Inst& inst, Value from, const Layout& layout);
    void settle(Value tile, const Layout& layout);

    const Form& form_;
    std::vector<Values> users_;
    std::vector<bool> is_free_;
    std::vector<std::optional<Layout>> layouts_;
    std::map<u32, u32> runs_;  // the most lanes that any access has, by its columns
    std::deque<Value> pending_;
};

}  // namespace cubex::detail::gen::tiling
