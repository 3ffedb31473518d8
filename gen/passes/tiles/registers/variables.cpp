// Variables of tiles. One that a product takes lies in fragments.
#include <numeric>
#include <set>

#include "passes/tiles/registers/distributor.hpp"

namespace cubex::detail::gen::tiling {

void Distributor::declare(const Inst& old) {
    Variable& variable = variables_[&old] = {old.type, layouts_.of(&old)};
    const Layout& layout = variable.layout;
    const auto product = layouts_.products.find(&old);
    if (product == layouts_.products.end() || product->second.engine == Engine::scalars) {
        // Narrow elements stay in the words that they were loaded in.
        const u32 bytes = Type(old.type.elem).bytes();
        const u32 run = std::gcd(layout.columns.run(), 16 / bytes);
        variable.packed = bytes < 4 && run * bytes >= 4 && old.type.elem != Elem::boolean ? run : 1;
        const Type cell =
            variable.packed == 1 ? Type(old.type.elem) : Type(Elem::u32, static_cast<int>(run * bytes / 4));
        for (u32 i = 0; i < layout.own(); i += variable.packed)
            label(variable.cells.emplace_back(emit(Op::var, cell)), old.label);
        return;
    }
    const bool by_groups = product->second.engine == Engine::warpgroups;
    const Position<u32> block_of_plane{8 * layout.rows.own(), 4 * layout.columns.own()};
    FragmentShape& piece = variable.piece;
    piece = {old.number == holds_operand ? Role::a : Role::accumulator,
             old.type.elem,
             block_of_plane.row,
             block_of_plane.column};
    if (by_groups || form_.machine.hides_layout) piece.rows = fragment_side;
    if (!by_groups && (piece.role == Role::a || form_.machine.hides_layout)) piece.columns = slice_of(piece.elem);
    variable.across = block_of_plane.column / piece.columns;
    while (variable.fragments.size() < std::size_t{block_of_plane.row} / piece.rows * variable.across)
        label(variable.fragments.emplace_back(
                  emit(Op::fragment, piece.elem, {}, piece.pack() | (form_.machine.tests_layout ? in_any_order : 0))),
              old.label);
}

std::pair<u32, u32> Distributor::find_element(const Variable& variable, u32 row, u32 column) const {
    const FragmentShape piece = variable.piece;
    const Position<u32> own{piece.rows / 8, piece.columns / 4};
    const u32 down = row % own.row;
    const u32 along = column % own.column;
    const u32 fragment = row / own.row * variable.across + column / own.column;
    // A guess, which test_layouts checks. It is right for NVIDIA's driver.
    if (form_.machine.hides_layout) return {fragment, down * own.column + along};
    const u32 word = down / 2 * (2 * own.column / piece.run()) + along / piece.run() * 2 + down % 2;
    return {fragment, word * piece.run() + along % piece.run()};
}

// Where it is not known which unit holds what, each fragment passes through some shared memory of its plane. This gives
// the place there of each pair of the unit's elements, and the number of the first among all that it has.
void Distributor::visit_pairs(const Variable& variable, u32 fragment, const std::function<void(u32, Value)>& visit) {
    const Position<Term> base{lane() / 4U, lane() % 4U * 2U};
    const u32 columns = variable.layout.columns.own();
    for (u32 pair = 0; pair < 4; ++pair) {
        visit((fragment / variable.across * 2 + pair / 2) * columns + fragment % variable.across * 4 + pair % 2 * 2,
              shared_place(plane_scratch_.at(variable.type.elem), base, {pair / 2 * 8, pair % 2 * 8}, 2));
    }
}

void Distributor::read_through_scratch(const Variable& variable, Held& held) {
    const Term zero(*this, 0U);
    for (u32 i = 0; i < variable.fragments.size(); ++i) {
        emit(Op::sync_plane, {});
        emit(Op::store_fragment,
             {},
             {variable.fragments[i], plane_scratch_.at(variable.type.elem).emit(*this), zero, zero});
        emit(Op::sync_plane, {});
        visit_pairs(variable, i, [&](u32 first, Value place) {
            const Value found = load(place);
            held.values[first] = extract(found, 0);
            held.values[first + 1] = extract(found, 1);
        });
    }
}

void Distributor::write_through_scratch(const Variable& variable, const Held& held) {
    for (u32 i = 0; i < variable.fragments.size(); ++i) {
        emit(Op::sync_plane, {});
        visit_pairs(variable, i, [&](u32 first, Value place) {
            store(place, line({held.values[first], held.values[first + 1]}));
        });
        emit(Op::sync_plane, {});
        emit(Op::load_fragment, {}, {variable.fragments[i], plane_scratch_.at(variable.type.elem).emit(*this)});
    }
}

Held Distributor::read(const Variable& variable) {
    Held held{variable.layout, {}};
    const Type element = variable.type.elem;
    for (const Value cell : variable.cells) {
        const Value run = bit_cast(load(cell), {element.elem, static_cast<int>(variable.packed)});
        for (int lane = 0; lane < run->type.lanes; ++lane) held.values.push_back(extract(run, lane));
    }
    if (variable.fragments.empty()) return held;
    held.values.resize(held.layout.own());
    knows_layouts_ ? read_elements(variable, held) : read_through_scratch(variable, held);
    return held;
}

void Distributor::read_elements(const Variable& variable, Held& held) {
    const Type element = variable.type.elem;
    const u32 columns = held.layout.columns.own();
    for (u32 i = 0; i < held.values.size(); ++i) {
        const auto [fragment, index] = find_element(variable, i / columns, i % columns);
        held.values[i] = load(address(element, variable.fragments[fragment], Term(*this, index), {element.bytes()}));
    }
}

void Distributor::write(const Variable& variable, Value old) {
    if (is_map_by(old, Op::tile_map) && !is_tile(old->args[0]) && variable.piece.role == Role::accumulator) {
        for (const Value fragment : variable.fragments) emit(Op::fill_fragment, {}, {fragment, get(old->args[0])});
        return;
    }
    const Held held = elements(old, variable.layout);
    for (std::size_t i = 0; i < variable.cells.size(); ++i) {
        const auto first = held.values.begin() + static_cast<std::ptrdiff_t>(i * variable.packed);
        store(variable.cells[i], bit_cast(line({first, first + variable.packed}), variable.cells[i]->type));
    }
    if (variable.fragments.empty()) return;
    knows_layouts_ ? write_elements(variable, held) : write_through_scratch(variable, held);
}

void Distributor::write_elements(const Variable& variable, const Held& held) {
    const Type element = variable.type.elem;
    const u32 columns = held.layout.columns.own();
    const u32 run = variable.piece.role == Role::a ? variable.piece.run() : 1;
    std::vector<Values> words(variable.fragments.size(), Values(held.values.size() / variable.fragments.size() / run));
    for (u32 i = 0; i < held.values.size(); i += run) {
        const auto [fragment, index] = find_element(variable, i / columns, i % columns);
        const Value value = line({held.values.begin() + i, held.values.begin() + i + run});
        if (variable.piece.role == Role::a) {
            words[fragment][index / run] = bit_cast(value, Elem::u32);
        } else {
            store(address(element, variable.fragments[fragment], Term(*this, index), {element.bytes()}), value);
        }
    }
    for (std::size_t i = 0; variable.piece.role == Role::a && i < words.size(); ++i) {
        words[i].insert(words[i].begin(), variable.fragments[i]);
        emit(Op::set_fragment, {}, words[i]);
    }
}

std::set<std::pair<Role, Elem>> Distributor::kinds_of_fragments() const {
    std::set<std::pair<Role, Elem>> kinds;
    for (const auto& [variable, product] : layouts_.products) {
        if (product.engine == Engine::fragments)
            kinds.emplace(variable->number == holds_operand ? Role::a : Role::accumulator, variable->type.elem);
    }
    return kinds;
}

void Distributor::declare_scratch(Elem elem) {
    const Type matrix{elem, fragment_side, fragment_side};
    plane_scratch_.emplace(elem,
                           Stages(*this, form_.machine, matrix, form_.units / warp_units, nullptr).at({*this, plane_}));
}

// Each unit sets its elements of one fragment of each kind to numbers of its own, and looks where they come to lie.
Value Distributor::test_layouts() {
    constexpr u32 each = fragment_side * fragment_side / warp_units;
    Value agrees = truth(true);
    for (const auto& [role, elem] : kinds_of_fragments()) {
        const FragmentShape piece{role, elem, fragment_side, fragment_side};
        const Value fragment = emit(Op::fragment, elem, {}, piece.pack() | in_any_order);
        declare_scratch(elem);
        const Variable trial{.type = elem, .layout = {{{2, 0}}, {{4, 0}}}, .fragments = {fragment}, .piece = piece};
        Held given{trial.layout, {}};
        for (u32 i = 0; i < each; ++i) given.values.push_back(cast(lane() * each + i, elem));
        emit(Op::fill_fragment, {}, {fragment, constant(elem, 0)});
        write_elements(trial, given);
        Held found = given;
        read_through_scratch(trial, found);
        agrees = both(agrees, apply(Op::eq, {emit(Op::fragment_length, Elem::u32, {fragment}), Term(*this, each)}));
        for (u32 i = 0; i < each; ++i) agrees = both(agrees, apply(Op::eq, {found.values[i], given.values[i]}));
    }
    // Every plane finds the same.
    return apply(Op::assume_uniform, {apply(Op::plane_all, {agrees})});
}

}  // namespace cubex::detail::gen::tiling
