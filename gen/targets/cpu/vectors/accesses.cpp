// Memory, for the lanes of a vector.
#include <algorithm>

#include "ir/numbers.hpp"
#include "ir/text.hpp"
#include "targets/cpu/passes.hpp"
#include "targets/cpu/vectors/widener.hpp"

namespace cubex::detail::gen::cpu {
namespace {

// How far the stores of one element may lie apart, in instructions.
constexpr std::size_t group_reach = 400;
constexpr std::size_t most_terms = 32;

// Places that agree in `family` lie their `bytes` apart.
struct Position {
    std::tuple<Value, Value, u32, Type> family;
    i64 bytes;

    explicit Position(const Inst& address) : bytes(byte_step(address).offset) {
        Value index = address.args[1];
        const u32 stride = byte_step(address).stride;
        for (; index->op == Op::add && index->args[1]->is_constant() && index->args[1]->number < 0x1'0000;
             index = index->args[0])
            bytes += static_cast<i64>(index->args[1]->number * stride);
        family = {address.args[0], index, stride, address.type};
    }
};

// Whether `next` is `index` plus 1, but where it is clamped or wrapped.
bool is_likely_next(Value index, Value next, int depth = 12) {
    const auto parted = [](Value value) {
        const bool adds = value->op == Op::add && value->args[1]->is_constant();
        return adds ? std::pair(value->args[0], static_cast<u32>(value->args[1]->number)) : std::pair(value, u32{0});
    };
    if (parted(index).first == parted(next).first) return parted(index).second + 1 == parted(next).second;
    if (depth == 0 || index->op != next->op) return false;
    if (index->op == Op::select) {
        return is_likely_next(index->args[1], next->args[1], depth / 2) ||
               is_likely_next(index->args[2], next->args[2], depth / 2);
    }
    if (is_among(index->op, Op::cast, Op::bit_cast)) return is_likely_next(index->args[0], next->args[0], depth - 1);
    if (!is_among(index->op, Op::add, Op::min, Op::max, Op::native_rem, Op::bit_and)) return false;
    const std::size_t other = index->args[0] == next->args[0] ? 1 : 0;
    return index->args[1 - other] == next->args[1 - other] &&
           is_likely_next(index->args[other], next->args[other], depth - 1);
}

}  // namespace

// The first lane's, if the places step evenly.
Value Widener::index_of(const Inst& address) {
    const Value index = address.args[1];
    const bool is_even = shapes_.spread_of(address) <= Spread::strided;
    if (!shapes_.is_private(address)) return is_even ? get(index) : vector(index);
    const Value lanes = like(index, most_lanes);
    if (is_even) return apply(Op::mul, {get(index), lanes});
    return apply(Op::add, {apply(Op::mul, {vector(index), splat(lanes)}), ramp(like(index, 0), 1)});
}

// The prelude's `Layout` says how an index leads to a place, at which an element of type `moved` begins.
Inst* Widener::access(std::string_view name, const Inst& address, Type moved, const Values& stored) {
    Values args{get(address.args[0]), index_of(address), mask_};
    args.insert(args.end(), stored.begin(), stored.end());
    const Step bytes = byte_step(address);
    const char* const is_small = address.args[0]->op == Op::buffer ? "" : ", true";
    return call(concat("Layout<", spell(moved.elem), ", ", bytes.stride, ", ", bytes.offset, is_small, ">::", name),
                stored.empty() ? wide(moved.bits() < 32 ? Elem::u32 : moved) : Type{},
                args,
                stored.empty() ? Op::vector_load : Op::vector_store);
}

// A cube's loop is too short for the processor to run far enough ahead. One hint serves the accesses beside it too.
void Widener::prefetch(const Inst& address) {
    const Spread spread = shapes_.spread_of(address);
    if (kernel_.geometry != Geometry::units || is_nested_ || address.args[0]->op != Op::buffer ||
        (spread != Spread::dense && spread != Spread::strided))
        return;
    Value index = address.args[1];
    while (is_among(index->op, Op::add, Op::sub) && index->args[1]->is_constant()) index = index->args[0];
    if (!prefetched_.emplace(address.args[0], index).second) return;
    const Step bytes = byte_step(address);
    call(concat("prefetch<", bytes.stride, ", ", shapes_.step_of(address) * address.type.bytes(), '>'),
         {},
         {get(address.args[0]), get(address.args[1])},
         Op::vector_store);
}

// Strided stores go together if they fill the gaps. Words that are gathered or scattered go in pairs, which cost no
// more than one. Loads rise to the first, and stores wait for the last, which nothing between may notice.
void Widener::group_accesses(const Block& old, std::size_t first) {
    const Inst& head = *old[first];
    const Inst& place = *head.args[0];
    if (place.op != Op::address || groups_.contains(&head) || shapes_.is_private(place)) return;
    const Spread spread = shapes_.spread_of(place);
    const bool stores = head.op == Op::store;
    const bool is_of_two =
        !stores && spread == Spread::strided && byte_step(place).stride == 8 && shapes_.step_of(place) == 2;
    const bool pairs = (spread >= Spread::likely_dense || is_of_two) && place.type.bits() == 32;
    if (!pairs && !(stores && spread == Spread::strided)) return;

    const i64 count = pairs ? 2 : shapes_.step_of(place);
    const i64 size = place.type.bytes();
    const Position own(place);
    std::map<i64, Value> found{{own.bytes, &head}};
    const auto is_near = [&](const Position& other) {
        return other.family == own.family && std::abs(other.bytes - own.bytes) < count * size;
    };
    const auto notices = [&](const Inst& inst) {
        if (!is_among(inst.op, Op::load, Op::store))
            return is_atomic_or_fence(inst.op) || info(inst.op).effect == Effect::jumps;
        const Value root = root_of(inst.args[0]);
        if (root->op != place.args[0]->op || (root->op == Op::local && root != place.args[0])) return false;
        if (!stores) return inst.op == Op::store;
        if (const Position other(*inst.args[0]); is_near(other)) return found.contains(other.bytes);
        return root->op != Op::buffer || Slot::of(*root).source != Source::address ||
               kernel_.parameters[Slot::of(*root).parameter].type->access != Access::read;
    };
    for (std::size_t i = first + 1; i < std::min(old.size(), first + group_reach); ++i) {
        const Inst& inst = *old[i];
        if (holds_any(inst, notices)) return;
        if (inst.op != head.op || inst.args[0]->op != Op::address || groups_.contains(&inst)) continue;
        const Position other(*inst.args[0]);
        // A later load has no index yet, and the index of a pair must not wrap around between the two.
        if (!is_near(other) || (pairs && inst.args[0]->args[1] != place.args[1]) ||
            (!stores && other.bytes < own.bytes))
            continue;
        found.emplace(other.bytes, &inst);
        if (std::ssize(found) < count) continue;
        if (found.rbegin()->first - found.begin()->first != (count - 1) * size) return;
        for (const auto& [bytes, one] : found) {
            groups_[one];
            groups_[stores ? &inst : &head].push_back(one);
        }
        return;
    }
}

// As in interpolation, a word is often gathered after the one before it. The first gather then takes both.
void Widener::find_neighbours(const Block& body) {
    Values waiting;
    walk(body, [&](const Inst& inst) {
        if (inst.op != Op::load || inst.args[0]->op != Op::address) return;
        const Inst& place = *inst.args[0];
        if (place.args[0]->op != Op::buffer || !kernel_.is_input(*place.args[0]) ||
            !shapes_.of(place.args[0]).is_uniform() || shapes_.spread_of(place) != Spread::scattered ||
            place.type.bits() != 32 || byte_step(place).stride != 4 || place.args[1]->type != Elem::u32)
            return;
        const auto earlier = std::ranges::find_if(waiting, [&](Value one) {
            const Inst& other = *one->args[0];
            return other.args[0] == place.args[0] && other.number == place.number &&
                   is_likely_next(other.args[1], place.args[1]);
        });
        if (earlier == waiting.end()) {
            if (waiting.size() == most_terms) waiting.erase(waiting.begin());
            return waiting.push_back(&inst);
        }
        neighbours_[*earlier] = {};
        neighbours_[&inst] = {.first = *earlier};
        waiting.erase(earlier);
    });
}

Value Widener::gather_neighbour(const Inst& old) {
    const Inst& place = *old.args[0];
    Neighbour& own = neighbours_.at(&old);
    if (own.first == nullptr) {
        own = {nullptr, access("gather_with_next", place, Elem::u64), block};
        return bit_cast(call("low_words", wide(Elem::u32), {own.pairs}), wide(old.type));
    }
    const Neighbour& first = neighbours_.at(own.first);
    if (first.block != block) return access("gather", place, place.type);
    Inst* const words = access("gather_after", place, Elem::u64);
    words->type = wide(Elem::u32);
    words->args.insert(words->args.end(), {first.pairs->args[1], first.pairs->args[2], first.pairs});
    return bit_cast(words, wide(old.type));
}

Value Widener::widen_load(const Inst& old) {
    const Inst& place = *old.args[0];
    if (place.op == Op::var) return load(get(&place));
    const Spread spread = shapes_.spread_of(place);
    if (spread == Spread::one) return copy(old);
    const auto group = groups_.find(&old);
    const char* const name = spread <= Spread::strided        ? "load"
                             : spread == Spread::likely_dense ? "load_or_gather"
                                                              : "gather";
    if (group == groups_.end() && spread == Spread::strided)
        return access(concat("load_every<", shapes_.step_of(place), '>'), place, place.type);
    if (group == groups_.end())
        return neighbours_.contains(&old) ? gather_neighbour(old) : access(name, place, place.type);
    if (group->second.empty()) return get(&old);
    const Value pairs = access(name, place, Elem::u64);
    const auto half = [&](const char* which) {
        return bit_cast(call(which, wide(Elem::u32), {pairs}), wide(old.type));
    };
    set(*group->second[1], half("high_words"));
    return half("low_words");
}

void Widener::store_group(const Values& stores) {
    const Inst& place = *stores[0]->args[0];
    const Spread spread = shapes_.spread_of(place);
    Values fields;
    for (const Value one : stores) fields.push_back(vector(one->args[1]));
    if (spread <= Spread::strided) {
        const i64 step = shapes_.step_of(place);
        const std::string name = step == 1           ? "store"
                                 : fields.size() > 1 ? "interleave"
                                                     : concat("store_every<", step, '>');
        access(name, place, place.type, fields);
        return;
    }
    const char* const name = spread == Spread::likely_dense ? "store_or_scatter" : "scatter";
    if (fields.size() == 1) {
        access(name, place, place.type, fields);
        return;
    }
    for (Value& field : fields) field = bit_cast(field, wide(Elem::u32));
    access(name, place, Elem::u64, {call("paired", wide(Elem::u64), fields)});
}

void Widener::widen_store(const Inst& old) {
    const Inst& place = *old.args[0];
    if (place.op == Op::var) {
        if (!shapes_.of(&place).varies) return store(get(&place), get(old.args[1]));
        const Value value = vector(old.args[1]);
        const auto is_loaded = [&](Value one) {
            return one->op == Op::load && one->args[0]->op == Op::address && shapes_.of(one).varies;
        };
        // A load gives zeros in the lanes that are not active, which is all that its bounds check asks.
        const bool is_whole =
            masks_[place.id] == mask_ || (is_guarded_ && is_loaded(old.args[1]) && is_zero_[place.id]);
        is_zero_[place.id] = old.args[1]->is(0) && masks_[place.id] == mask_;
        return store(get(&place), is_whole ? value : apply(Op::select, {mask_, value, load(get(&place))}));
    }
    if (shapes_.spread_of(place) == Spread::one) {
        const bool is_uniform = shapes_.of(old.args[1]).is_uniform();
        return store(get(&place),
                     is_uniform ? get(old.args[1]) : call("last", old.args[1]->type, {vector(old.args[1]), mask_}));
    }
    const auto group = groups_.find(&old);
    if (group == groups_.end() || !group->second.empty())
        store_group(group == groups_.end() ? Values{&old} : group->second);
}

// Scattered sums into one buffer, as from a particle to its nodes, make one call, which finds those that are
// neighbours.
void Widener::take_earlier_terms(Inst& sum) {
    const auto is_silent = [](Value inst) {
        return info(inst->op).effect == Effect::pure || inst->op == Op::var ||
               (is_among(inst->op, Op::load, Op::store) && inst->args[0]->op == Op::var);
    };
    const auto found = std::find_if_not(block->rbegin() + 1, block->rend(), is_silent);
    if (found == block->rend()) return;
    const Inst& earlier = **found;
    if (earlier.op != sum.op || earlier.text != sum.text || earlier.number != sum.number ||
        earlier.args[0] != sum.args[0] || earlier.args[1]->type != sum.args[1]->type ||
        earlier.args.size() > 3 * most_terms)
        return;
    sum.args.insert(sum.args.begin() + 1, earlier.args.begin() + 1, earlier.args.end());
    block->erase(std::prev(found.base()));
}

Value Widener::widen_atomic(const Inst& old) {
    if (old.op != Op::atomic_add || uses_[old.id] != 0) return by_lanes(old);
    const Inst& place = *old.args[0];
    if (const Spread spread = shapes_.spread_of(place); spread != Spread::one) {
        const std::string name = spread <= Spread::strided ? concat("add_every<", shapes_.step_of(place), '>') : "add";
        Inst* const sum = access(name, place, place.type, {vector(old.args[1])});
        sum->number = std::max(old.number, adds_at_once);
        if (spread > Spread::strided) take_earlier_terms(*sum);
        return nullptr;
    }
    Value each = vector(old.args[1]);
    const Value nothing = constant(old.type, is_float(old.type.elem) ? encode_float(-0.0, old.type.elem) : 0);
    if (!mask_->is(1)) each = apply(Op::select, {mask_, each, splat(nothing)});
    return remake(old, old.type, {get(old.args[0]), call("lane_sum", old.type, {each})});
}

// Through arrays, since a compiler would store a whole vector again for each lane that it reads.
Value Widener::by_lanes(const Inst& old) {
    const Value zero = constant(Elem::u32, 0);
    const auto array_for = [&](Type type) { return emit(Op::local, type, {like(zero, most_lanes)}); };
    const auto element = [&](Value array, Value lane) {
        return address(array->type, array, lane, {array->type.bytes()});
    };
    Values arrays;
    for (const Value arg : old.args) {
        const Value own = arg->op == Op::address ? arg->args[1] : arg;
        arrays.push_back(shapes_.of(own).is_uniform() ? nullptr : array_for(own->type));
        if (arrays.back() != nullptr) call("put", {}, {arrays.back(), vector(own)}, Op::vector_store);
    }
    const Value results = uses_[old.id] != 0 ? array_for(old.type) : nullptr;
    const Value active = mask_->is(1) ? nullptr : call("bits_of", Elem::u32, {mask_});

    Inst* lane = emit(Op::for_, Elem::u32, {call("lane_count", Elem::u32, {})});
    const auto one = [&] {
        Values args;
        for (std::size_t i = 0; i < arrays.size(); ++i) {
            const Inst& arg = *old.args[i];
            const bool is_place = arg.op == Op::address;
            const Value own =
                arrays[i] != nullptr ? load(element(arrays[i], lane)) : get(is_place ? arg.args[1] : &arg);
            args.push_back(is_place ? address(arg.type, get(arg.args[0]), own, Step::of(arg)) : own);
        }
        const Value result = remake(old, old.type, args);
        if (results != nullptr) store(element(results, lane), result);
    };
    inside(lane->regions[0], [&] {
        if (active == nullptr) return one();
        const Value bit = apply(Op::bit_and, {apply(Op::native_shr, {active, lane}), like(lane, 1)});
        if_(apply(Op::ne, {bit, zero}), one)->number = guards_access;
    });
    return results != nullptr ? call("take", wide(old.type), {results}, Op::vector_load) : nullptr;
}

}  // namespace cubex::detail::gen::cpu
