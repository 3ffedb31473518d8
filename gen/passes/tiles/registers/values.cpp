// Which operation goes where, and tiles that are worked out element by element.
#include <algorithm>

#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "passes/tiles/passes.hpp"
#include "passes/tiles/registers/distributor.hpp"

namespace cubex::detail::gen::tiling {
namespace {

// No GPU has more registers for a unit.
constexpr u32 max_own_elements = 256;
constexpr int max_recomputed_depth = 8;

}  // namespace

Held Held::transposed() const {
    Held turned{layout.transposed(), {}};
    for (u32 column = 0; column < layout.columns.own(); ++column) {
        for (u32 row = 0; row < layout.rows.own(); ++row) turned.values.push_back(at(row, column));
    }
    return turned;
}

Distributor::Distributor(const Function& old, Form& form)
    : ElementRewriter(form.kernel), form_(form), layouts_(old, form) {}

Function Distributor::finish(const Function& old) {
    require_room(old);
    if (form_.machine.has_planes) {
        plane_ = emit(Op::plane_pos, Elem::u32);
        // From a broadcast, a compiler knows that a whole plane agrees, as the operands of a warpgroup must.
        if (contains(old.body, is_by_groups)) plane_ = apply(Op::plane_broadcast_first, {plane_});
    }
    values_.assign(old.pool.size(), nullptr);
    if (form_.machine.tests_layout && !kinds_of_fragments().empty()) {
        // A branch at each use would cost registers, and keep products and element-wise work from overlapping.
        Inst* choice = emit(Op::if_, {}, {test_layouts()});
        for (Block& region : choice->regions) {
            held_.clear();
            inside(region, [&] { rewrite_block(old.body); });
            knows_layouts_ = false;
        }
    } else {
        knows_layouts_ = !form_.machine.hides_layout;
        for (const auto& [role, elem] : kinds_of_fragments()) {
            if (!knows_layouts_) declare_scratch(elem);
        }
        rewrite_block(old.body);
    }
    function.body.insert(function.body.begin(), declarations_.begin(), declarations_.end());
    return std::move(function);
}

void Distributor::require_room(const Function& old) const {
    Value largest = nullptr;
    u32 most = max_own_elements;
    walk(old.body, [&](const Inst& inst) {
        if (!inst.type.is_tile() || layouts_.is_absorbed(&inst)) return;
        const u32 own = layouts_.of(&inst).own();
        const bool says_more = own == most && largest != nullptr && largest->label == nullptr && inst.label != nullptr;
        if (own > most || says_more) std::tie(largest, most) = std::pair(&inst, own);
    });
    if (largest == nullptr) return;
    throw Unsupported(
        concat(name_of(largest),
               ", a ",
               spell(largest->type.sort()),
               ", is too large: each of ",
               form_.units,
               " units would hold ",
               most,
               " of its elements, and has room for ",
               max_own_elements,
               layouts_.of(largest).units() < form_.units ? ". Sides with more factors of 2 are shared among more units"
                                                          : ". Make it smaller, or give the schedule more units"),
        largest->source);
}

void Distributor::note(const std::string& line) {
    if (std::ranges::count(form_.report, line) == 0) form_.report.push_back(line);
}

void Distributor::note_place(const Inst& old) {
    if (!old.type.is_tile() || (old.label == nullptr && old.op != Op::tile_view) || old.op == Op::load) return;
    std::string place = concat("registers, ", layouts_.of(&old).own(), " a unit (", describe(layouts_.of(&old)), ')');
    if (old.op == Op::tile_view) {
        place = concat("shared memory, ",
                       SharedTile::of(old.args[0]).swizzled ? "swizzled" : "padded",
                       layouts_.is_absorbed(&old) ? "" : ", and " + place);
    } else if (layouts_.is_free(&old)) {
        place = "no place: it is worked out where it is used";
    } else if (layouts_.is_absorbed(&old)) {
        return;
    }
    note(concat(name_of(&old), ": ", spell(old.type.sort()), " in ", place));
}

Term Distributor::digit_of(Digit digit) {
    if (digit.size == 1) return {*this, 0U};
    if (!form_.machine.has_planes) return unit() / digit.stride % digit.size;
    return (digit.is_in_plane() ? lane() / digit.stride : Term(*this, plane_) / (digit.stride / warp_units)) %
           digit.size;
}

Term Distributor::base_of(const Spread& spread) {
    Term base(*this, 0U);
    u32 weight = 1;
    for (const Digit digit : spread.digits()) {
        if (!digit.is_own()) base = base + digit_of(digit) * weight;
        weight *= digit.size;
    }
    return base;
}

Value Distributor::is_first(const Layout& layout) {
    if (layout.units() == form_.units) return truth(true);
    Term first(*this, 0U);
    for (const Spread* spread : {&layout.rows, &layout.columns}) {
        for (const Digit digit : spread->digits())
            first = digit.is_own() ? first : first + digit_of(digit) * digit.stride;
    }
    return apply(Op::eq, {first, unit()});
}

// Whether it costs less to work out again than to convert.
bool Distributor::is_cheap(Value old, int depth) const {
    if (!is_tile(old) || layouts_.is_free(old)) return true;
    if (depth == 0 || std::min(old->type.rows, old->type.columns) > 1) return false;
    return (is_among(old->op, Op::tile_map, Op::tile_transpose) || is_input_load(old, kernel_)) &&
           std::ranges::all_of(old->args, [&](Value arg) { return is_cheap(arg, depth - 1); });
}

Held Distributor::elements(Value old, const Layout& layout) {
    if (!is_tile(old)) return {{}, {get(old)}};
    const Layout wanted = layout.for_shape(old->type);
    const auto home = held_.find(old);
    if (home != held_.end() && home->second.layout == wanted) return home->second;
    if (const auto known = recomputed_.find({old, wanted}); known != recomputed_.end()) return known->second;
    const Held made = is_cheap(old, max_recomputed_depth) ? make(*old, wanted)
                      : home == held_.end()               ? make(*old, layouts_.of(old))
                                                          : home->second;
    return recomputed_[{old, wanted}] = convert(*old, made, wanted);
}

std::function<Value(u32, u32)> Distributor::mapper(const Inst& old, const Layout& layout) {
    std::vector<Held> operands;
    for (const Value arg : old.args) operands.push_back(elements(arg, layout));
    return [this, &old, operands](u32 row, u32 column) {
        const Override from(source, old.source != nullptr ? old.source : source);
        Values args(operands.size());
        std::ranges::transform(operands, args.begin(), [&](const Held& operand) { return operand.at(row, column); });
        return map_element(old, args);
    };
}

Held Distributor::map_elements(const Inst& old, const Layout& layout) {
    const auto element = mapper(old, layout);
    Held made{layout, {}};
    for (u32 row = 0; row < layout.rows.own(); ++row) {
        for (u32 column = 0; column < layout.columns.own(); ++column) made.values.push_back(element(row, column));
    }
    return made;
}

Held Distributor::index_elements(const Inst& old, const Layout& layout) {
    const Spread& spread = static_cast<Along>(old.number) == Along::row ? layout.columns : layout.rows;
    const Term base = base_of(spread);
    Held made{layout, {}};
    for (const u32 offset : spread.offsets()) made.values.push_back(cast(base + offset, old.type.elem));
    return made;
}

// In that layout, unless it comes more cheaply in another.
Held Distributor::make(const Inst& old, const Layout& layout) {
    const Override from(source, old.source != nullptr ? old.source : source);
    const Term zero(*this, 0U);
    switch (old.op) {
        case Op::tile_index: return index_elements(old, layout);
        case Op::tile_map: return map_elements(old, layout);
        case Op::tile_transpose: return elements(old.args[0], layout.transposed()).transposed();
        case Op::tile_slice: return slice(old, layout);
        case Op::tile_stack: return stack(old, layout);
        case Op::tile_load: return load_tile(old, layout);
        case Op::tile_view: return read_shared(SharedTile::of(get(old.args[0])), layout, {zero, zero});
        case Op::load: return read(variables_.at(old.args[0]));
        default: return join(old);
    }
}

Value Distributor::lower(const Inst& old) {
    recomputed_.clear();
    note_place(old);
    if (!copies_.empty() && is_among(old.op, Op::commit_copies, Op::wait_copies, Op::deliver)) start_copies(1);
    switch (is_of_tiles(old) ? old.op : Op::block) {
        case Op::block: return is_loop(old.op) ? lower_loop(old) : copy(old);
        case Op::var: declare(old); break;
        case Op::store: write(variables_.at(old.args[0]), old.args[1]); break;
        case Op::tile_item: return item(old);
        case Op::tile_store: store_tile(old); break;
        case Op::tile_copy: copy_tile(old); break;
        case Op::tile_put: write_shared(SharedTile::of(get(old.args[0])), part_of(old.args[1])); break;
        case Op::tile_accumulate: {
            const Engine engine = Product::of(old).engine;
            engine == Engine::scalars     ? multiply_scalars(old)
            : engine == Engine::fragments ? multiply_fragments(old)
                                          : multiply_by_groups(old);
            break;
        }
        default:
            if (layouts_.is_free(&old) || layouts_.is_absorbed(&old) || layouts_.is_for_store(&old)) break;
            held_[&old] = convert(old, make(old, layouts_.of(&old)), layouts_.of(&old));
            for (const Value value : held_[&old].values) label(value, old.label);
    }
    return nullptr;
}

Function distribute(const Function& function, Form& form) { return Distributor(function, form).finish(function); }

}  // namespace cubex::detail::gen::tiling
