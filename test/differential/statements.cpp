// Random statements, and the kernel around them. No two units write the same place, but by atomics that commute.
#include <cubex/ir/types.hpp>

#include "ir/text.hpp"
#include "maker.hpp"

namespace differential {

using namespace detail::gen;
using detail::Access;
using detail::is_float;
using detail::Source;

namespace {

constexpr int max_depth = 4;

template <class T, Access access> Parameter memory(const char* name) {
    return {name, &detail::type_info<detail::Memory<T, detail::Layout::buffer, 1, access>>, false, 0, 0, 16};
}

}  // namespace

Kernel random_kernel(u32 seed) {
    Kernel kernel;
    kernel.name = cubex::detail::concat("seed_", seed);
    kernel.flags = seed % 5 == 0 ? detail::export_wide_indices : 0;
    kernel.parameters = {{"seed", &detail::type_info<u32>},
                         memory<u8, Access::read>("input"),
                         memory<u8, Access::write>("own"),
                         memory<u8, Access::write>("totals"),
                         memory<u64, Access::write>("notes")};
    if (shape_of(seed).fixed_dim) kernel.cube = shape_of(seed).dim;
    kernel.device = Maker(seed, kernel.index()).make();

    // So that one launcher holds all the programs, as its variants.
    Builder host;
    const Value given = host.emit(Op::argument, Elem::u32, {}, Slot{Source::value, 4, seed_position}.pack(), "seed");
    host.emit(Op::when, {}, {host.apply(Op::eq, {given, host.like(given, seed)})}, 0, "the seed is its own");
    kernel.host = std::move(host.function);
    return kernel;
}

Value Maker::buffer(Position position, Elem elem, const char* name) {
    return emit(Op::buffer, elem, {}, Slot{Source::address, 8, position}.pack(), intern(name));
}

Function Maker::make() {
    unit_ = emit(Op::absolute_pos, usize_, {}, detail::all_axes);
    input_ = buffer(input_position, Elem::u8, "input");
    const Slot length{Source::length, static_cast<u8>(Type(usize_).bytes()), input_position};
    input_bytes_ = emit(Op::argument, usize_, {}, length.pack(), intern("input"));
    totals_ = buffer(totals_position, Elem::u8, "totals");
    notes_ = buffer(notes_position, Elem::u64, "notes");

    const Type own{random_.one_in(3) ? any_float() : any_integer(), random_.among({1, 1, 2, 4})};
    const Value count = constant(usize_, own_bytes / own.bytes());
    scope_.arrays = {{buffer(own_position, Elem::u8, "own"), own, count, true, apply(Op::mul, {unit_, count})}};
    scope_.values = {unit_, from_bits(load(place_in(scope_.arrays[0], constant(Elem::u32, 0))))};
    for (int i = 0; i < 2; ++i) access();

    statements(14);
    scope_.uniform = false;
    scope_.may_terminate = true;
    statements_left_ = 16;
    statements(8);
    return std::move(function);
}

Value Maker::place_in(const Array& array, Value index) {
    const Value guard = emit(Op::in_bounds, Elem::boolean, {index, array.length}, 0, intern("an array"));
    const Value at =
        array.first != nullptr ? unwrapped(Op::add, array.first, cast(index, usize_)) : cast(index, usize_);
    return emit(Op::address, array.type, {array.root, at, guard}, Step{array.type.bytes()}.pack());
}

void Maker::keep(Value value) {
    scope_.values.push_back(value);
    if (!random_.one_in(3)) note(value);
}

void Maker::note(Value value) {
    const Value place = address(Elem::u64, notes_, unit_, {8 * notes_per_unit, 8 * (checksums_++ % checksums)});
    const Value bits = bits_of(value);
    Value sum = load(place);
    for (int lane = 0; lane < value->type.lanes; ++lane)
        sum = apply(Op::add, {apply(Op::mul, {sum, like(sum, 31)}), cast(extract(bits, lane), Elem::u64)});
    // The 1 shows that the unit came here, whatever the value.
    store(place, apply(Op::add, {sum, like(sum, 1)}));
}

void Maker::note_float(Value value, u32 ulps) {
    for (int lane = 0; lane < value->type.lanes; ++lane) {
        const u32 offset = 8 * (checksums + 2 * (floats_++ % floats_noted));
        const Value bits = cast(bit_cast(extract(value, lane), unsigned_of(value->type.bits())), Elem::u64);
        store(address(Elem::u64, notes_, unit_, {8 * notes_per_unit, offset}), bits);
        const Value bound = like(bits, Bound{value->type.elem, ulps}.pack());
        store(address(Elem::u64, notes_, unit_, {8 * notes_per_unit, offset + 8}), bound);
    }
}

void Maker::statements(u32 count) {
    const std::size_t inherited = scope_.variables.size();
    for (; count != 0 && statements_left_ > 0; --count) statement();
    for (std::size_t i = inherited; i < scope_.variables.size(); ++i) note(load(scope_.variables[i]));
}

void Maker::statement() {
    --statements_left_;
    const u32 choice = random_.below(100);
    const bool may_nest = scope_.depth < max_depth;
    if (choice < 14 && may_nest) return branch();
    if (choice < 24 && may_nest) return loop();
    if (choice < 27 && may_nest) {
        return region(emit(Op::call, {})->regions[0], [&] {
            scope_.uniform = scope_.may_break = false;
            scope_.may_return = true;
        });
    }
    if (choice < 31) {
        if (scope_.uniform) return exchange();
        return keep(plane_operation());
    }
    if (choice < 37) return scope_.variables.push_back(variable(value_of(any_type())));
    if (choice < 50 && !scope_.variables.empty()) {
        const Value place = scope_.variables[random_.below(scope_.variables.size())];
        keep(load(place));
        const Type type = place->type;
        return store(place,
                     is_float(type.elem)
                         ? value_of(type)
                         : converted(detail::is_int(type.elem) ? integer_operation(type) : value_of(type), type.elem));
    }
    if (choice < 53) return declare_array();
    if (choice < 61) return access();
    if (choice < 64) return atomic();
    if (choice < 70) return keep(plane_operation());
    if (choice < 74) return approximation();
    keep(operation());
}

// A region that is not a branch's ends, some of the time, with a branch, which is where jumps stand.
template <class Prepare> void Maker::region(Block& into, const Prepare& prepare) {
    const Override outer(scope_, scope_);
    ++scope_.depth;
    inside(into, [&] {
        prepare();
        statements(1 + random_.below(2));
        if ((scope_.may_break || scope_.may_return) && scope_.depth < max_depth && random_.one_in(2)) branch();
        statements(random_.below(3));
    });
}

void Maker::branch() {
    const bool by_cube = random_.one_in(6);
    const Value taken = by_cube ? apply(Op::eq, {emit(Op::cube_pos, Elem::u32), constant(Elem::u32, 0)}) : condition();
    const Override parted(scope_.uniform, scope_.uniform && by_cube);
    Inst* const inst = emit(Op::if_, {}, {taken});
    for (Block& arm : inst->regions) {
        if (&arm != inst->regions.data() && random_.one_in(2)) break;
        region(arm, [] {});
        const Op jump =
            random_.among({Op::break_, Op::continue_, Op::return_, Op::return_, Op::terminate_, Op::constant});
        const bool allowed = jump == Op::return_      ? scope_.may_return
                             : jump == Op::terminate_ ? scope_.may_terminate
                                                      : jump != Op::constant && scope_.may_break;
        if (allowed) inside(arm, [&] { emit(jump, {}); });
    }
}

void Maker::loop() {
    const Op op = random_.among({Op::for_, Op::for_, Op::for_, Op::unroll, Op::loop});
    const Elem counter = random_.one_in(5) ? Elem::u64 : Elem::u32;
    const bool is_constant = op == Op::unroll || random_.one_in(3);
    const u32 most = op == Op::unroll && scope_.copies > 2 ? 1 : 1 + random_.below(3);
    const Value count =
        is_constant ? constant(counter, most) : apply(Op::rem, {value_of(counter), constant(counter, most + 1)});
    const Value turns = op == Op::loop ? variable(like(count, 0)) : nullptr;
    Inst* const inst = op == Op::loop ? emit(op, {}) : emit(op, counter, {count});
    region(inst->regions[0], [&] {
        scope_.uniform = scope_.uniform && is_constant && op != Op::loop && random_.one_in(2);
        scope_.may_break = !scope_.uniform;
        scope_.repeats = scope_.repeats || op != Op::unroll;
        scope_.copies *= op == Op::unroll ? most : 1;
        const Value turn = op == Op::loop ? load(turns) : inst;
        scope_.values.push_back(turn);
        if (op != Op::loop) return;
        store(turns, apply(Op::add, {turn, like(turn, 1)}));
        if_(apply(Op::ge, {turn, count}), [&] { emit(Op::break_, {}); });
    });
}

void Maker::access() {
    Array array =
        scope_.arrays[scope_.arrays.size() - 1 - random_.below(std::min<std::size_t>(scope_.arrays.size(), 3))];
    if (random_.one_in(3)) {
        const Type type = any_type();
        array = {input_, type, apply(Op::div, {input_bytes_, constant(usize_, type.bytes())}), false};
    }
    const Value place = place_in(array, wild_index());
    if (array.writable && random_.one_in(2)) {
        const Value value = value_of(array.type);
        return store(place, is_float(array.type.elem) ? without_nan(value) : value);
    }
    keep(array.root->op == Op::buffer ? from_bits(load(place)) : load(place));
}

void Maker::declare_array() {
    const u32 length = 1 + random_.below(random_.one_in(4) ? 40 : 6);
    if (random_.one_in(3)) {
        const Type type = any_type().elem;
        Values entries;
        while (entries.size() < length) entries.push_back(any_constant(type));
        scope_.arrays.push_back({emit(Op::table, type, entries), type, constant(usize_, length), false});
        return access();
    }
    const Type type = any_type();
    const Value root =
        emit(Op::local, type.elem, {constant(Elem::u32, u64{length} * static_cast<u32>(type.lanes))}, 16);
    const Array array{root, type, constant(usize_, length), true};
    const Op op = length < 5 && random_.one_in(2) ? Op::unroll : Op::for_;
    Inst* const filling = emit(op, Elem::u32, {constant(Elem::u32, length)});
    inside(filling->regions[0], [&] {
        const Override outer(scope_, scope_);
        scope_.values.push_back(filling);
        const Value place = place_in(array, filling);
        store(place, value_of(type));
    });
    scope_.arrays.push_back(array);
    access();
}

// Each unit writes its own element, and after a barrier all may read any.
void Maker::exchange() {
    const bool counts = random_.one_in(3);
    const Type type = counts ? random_.among({Elem::i32, Elem::u32, Elem::u64}) : any_type();
    // Past 16 KiB, arrays take over each other's storage.
    const u32 bytes = std::max(shape_.cube_units() * type.bytes(), random_.one_in(2) ? 9U << 10 : 0);
    if ((bytes + 16) * scope_.copies > shared_left_) return;
    shared_left_ -= (bytes + 16) * scope_.copies;

    const Override outer(scope_, scope_);
    const Value root = emit(Op::shared, type.elem, {constant(Elem::u32, bytes / Type(type.elem).bytes())}, 16);
    const Array array{root, type, constant(usize_, shape_.cube_units()), false};
    const Value own = place_in(array, emit(Op::unit_pos, Elem::u32, {}, detail::all_axes));
    store(own, value_of(type));
    emit(Op::sync_cube, {});
    if (counts) {
        const Op op = random_.among({Op::atomic_add, Op::atomic_sub, Op::atomic_min, Op::atomic_max, Op::atomic_xor});
        apply(op, {place_in(array, wild_index()), value_of(type)});
        emit(Op::sync_cube, {});
    }
    keep(load(place_in(array, wild_index())));
    scope_.arrays.push_back(array);
    statements(random_.below(3));
    if (scope_.repeats) emit(Op::sync_cube, {});
}

void Maker::atomic() {
    constexpr Op ops[] =
        {Op::atomic_add, Op::atomic_min, Op::atomic_max, Op::atomic_and, Op::atomic_or, Op::atomic_xor};
    constexpr Elem elems[] = {Elem::i32, Elem::u32, Elem::i64, Elem::u64};
    const u32 total = random_.below(integer_totals + float_totals);
    const bool whole = total < integer_totals;
    const Elem elem = whole ? elems[total % 4] : total % 2 == 0 ? Elem::f32 : Elem::f64;
    Op op = ops[whole ? total / 4 : (total - integer_totals) / 2];
    if (op == Op::atomic_add && random_.one_in(3)) op = Op::atomic_sub;

    const Value index = wild_index();
    const Value guard = emit(Op::in_bounds, Elem::boolean, {index, constant(usize_, 2)}, 0, intern("totals"));
    const Value place = emit(Op::address, elem, {totals_, cast(index, usize_), guard}, Step{8, 16 * total}.pack());
    // Sums of small whole numbers are exact in any order.
    const Value operand = whole ? value_of(elem) : cast(value_of(Elem::i8), elem);
    emit(op, elem, {place, operand}, random_.one_in(4) ? random_.below(4) : 0);
}

}  // namespace differential
