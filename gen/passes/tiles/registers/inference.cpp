#include "passes/tiles/registers/inference.hpp"

#include <algorithm>

#include "passes/tiles/pass.hpp"

namespace cubex::detail::gen::tiling {
namespace {

bool is_access(const Inst& inst) { return is_among(inst.op, Op::tile_load, Op::tile_store); }

bool is_inner_slice(const Inst& inst) {
    const auto is_inside = [](Value first, u32 count, u32 all) {
        return first->is_constant() && count <= all && first->number <= all - count;
    };
    return inst.op == Op::tile_slice && is_inside(inst.args[1], inst.type.rows, inst.args[0]->type.rows) &&
           is_inside(inst.args[2], inst.type.columns, inst.args[0]->type.columns);
}

// Whether what follows from a product is cheaper if few units share a row.
bool works_on_rows(const Inst& inst) {
    return (inst.op == Op::var && inst.number == holds_operand) ||
           (is_among(inst.op, Op::tile_reduce, Op::tile_scan) && Join::of(inst.number).along == Along::row);
}

}  // namespace

Layouts::Layouts(const Function& function, const Form& form)
    : form_(form), users_(users_of(function)), is_free_(users_.size()), layouts_(users_.size()) {
    Values tiles;
    Values accumulates;
    walk(function.body, [&](const Inst& inst) {
        is_free_[inst.id] = is_among(inst.op, Op::tile_index, Op::tile_map, Op::tile_transpose) &&
                            std::ranges::all_of(inst.args, [&](Value arg) { return !is_tile(arg) || is_free(arg); });
        if (inst.type.is_tile()) tiles.push_back(&inst);
        if (inst.op == Op::tile_accumulate) accumulates.push_back(&inst);
        if (!is_access(inst)) return;
        const TileAccess access = TileAccess::of(inst);
        runs_[access.type.columns] = std::max<u32>(runs_[access.type.columns], access.facts.lanes);
    });

    const bool by_rows = contains(function.body, works_on_rows);
    for (const Value inst : accumulates) {
        const Product product = Product::of(*inst);
        const Value variable = inst->args[0];
        const Sums sums =
            products.try_emplace(variable, Sums{product.engine, arrange(variable->type, product, form.units, by_rows)})
                .first->second;
        layouts_[variable->id] = sums.arrangement.layout;
        if (inst->args[1]->op != Op::var) continue;
        products[inst->args[1]] = sums;
        layouts_[inst->args[1]->id] = operand_layout(inst->args[1]->type, sums.arrangement.layout.rows);
    }
    for (const std::size_t operand : {0U, 1U}) {
        for (const Value inst : accumulates) {
            if (inst->args[operand]->op == Op::var) settle(inst->args[operand], of(inst->args[operand]));
        }
    }

    std::ranges::stable_sort(tiles, std::greater{}, [](Value tile) {
        return std::pair(tile->type.elements(), tile->op == Op::tile_load);
    });
    for (const Value tile : tiles) {
        if (layouts_[tile->id] || is_free(tile) || is_absorbed(tile)) continue;
        const bool joins_free = is_among(tile->op, Op::tile_reduce, Op::tile_scan) && is_free(tile->args[0]);
        settle(tile, joins_free ? usual(tile->args[0]->type).for_shape(tile->type) : usual(tile->type));
    }
}

bool Layouts::is_absorbed(Value tile) const {
    const Op user = tile->op == Op::tile_view   ? Op::tile_accumulate
                    : tile->op == Op::tile_load ? Op::tile_copy
                                                : Op::tile_put;
    return (is_among(tile->op, Op::tile_view, Op::tile_load) || is_inner_slice(*tile)) &&
           std::ranges::all_of(users_[tile->id], [&](Value one) { return one->op == user; });
}

bool Layouts::is_for_store(Value tile) const {
    const Values& users = users_[tile->id];
    return tile->op == Op::tile_map && !reads_changing_memory(*tile) && users.size() == 1 &&
           users[0]->op == Op::tile_store && TileAccess::of(*users[0]).value == tile;
}

Layout Layouts::usual(Type type) const {
    const auto run = runs_.find(type.columns);
    return blocked_layout(type, run != runs_.end() ? run->second : 1, form_.units);
}

void Layouts::settle(Value tile, const Layout& layout) {
    layouts_[tile->id] = layout;
    for (pending_ = {tile}; !pending_.empty(); pending_.pop_front()) {
        const Value next = pending_.front();
        offer_around(*next, next, of(next));
        for (const Value user : users_[next->id]) offer_around(*user, next, of(next));
    }
}

void Layouts::offer(Value tile, const Layout& layout) {
    if (!is_tile(tile) || layouts_[tile->id] || is_free(tile) || is_absorbed(tile)) return;
    layouts_[tile->id] = layout.for_shape(tile->type);
    pending_.push_back(tile);
}

void Layouts::offer_resized(Value tile, const Layout& layout) {
    if (!is_tile(tile)) return;
    const std::optional<Spread> rows = layout.rows.resized(tile->type.rows);
    const std::optional<Spread> columns = layout.columns.resized(tile->type.columns);
    // A larger tile may have room for more units.
    if (rows && columns && layout.units() >= usual(tile->type).units()) offer(tile, {*rows, *columns});
}

// `from` is the instruction, or one of its operands.
void Layouts::offer_around(const Inst& inst, Value from, const Layout& layout) {
    if (is_among(inst.op, Op::tile_accumulate, Op::tile_put, Op::tile_copy, Op::tile_item)) return;
    Values tiles = inst.args;
    tiles.push_back(&inst);
    const Type whole = inst.op == Op::tile_store                       ? TileAccess::of(inst).type
                       : is_among(inst.op, Op::store, Op::tile_reduce) ? inst.args[0]->type
                                                                       : inst.type;
    for (const Value tile : tiles) {
        if (inst.op == Op::tile_transpose) {
            offer(tile, layout.transposed());
        } else if (is_among(inst.op, Op::tile_slice, Op::tile_stack)) {
            offer_resized(tile, layout);
        } else if (from->type.elements() == whole.elements()) {
            offer(tile, layout);
        }
    }
}

}  // namespace cubex::detail::gen::tiling
