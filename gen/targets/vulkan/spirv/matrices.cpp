// A fragment as a variable: one cooperative matrix where those are square, and else an array of them, by rows, whose
// shape and number the runtime specializes. A driver unrolls the loops over those, which take a few turns or one.
#include <cubex/ir/fragments.hpp>

#include "targets/vulkan/spirv/emitter.hpp"

namespace cubex::detail::gen::vulkan::spirv {
namespace {

// Debian 12's headers do not have their names.
constexpr auto op_type = static_cast<spv::Op>(4456);
constexpr auto op_load = static_cast<spv::Op>(4457);
constexpr auto op_store = static_cast<spv::Op>(4458);
constexpr auto op_multiply_add = static_cast<spv::Op>(4459);
constexpr auto op_length = static_cast<spv::Op>(4460);
constexpr auto has_matrices = static_cast<spv::Capability>(6022);
constexpr auto has_bf16 = static_cast<spv::Capability>(5116);
constexpr auto has_bf16_matrices = static_cast<spv::Capability>(5118);
constexpr u32 bf16_encoding = 0;
constexpr u32 all_signed = 0xF;

// Axis 0 is the rows.
bool is_depth(Value fragment, u32 axis) {
    return FragmentShape::of(fragment->number).role == (axis == 0 ? Role::b : Role::a);
}

}  // namespace

Id Emitter::component_type(Elem elem) {
    if (elem == Elem::i8) require(feature_bytes, spv::CapabilityInt8);
    if (elem == Elem::f16) require(0, spv::CapabilityFloat16);
    if (elem != Elem::bf16) return type(elem);
    require(0, has_bf16, "SPV_KHR_bfloat16");
    require(0, has_bf16_matrices);
    return declare_type(spv::OpTypeFloat, {16, bf16_encoding});
}

Id Emitter::side_of(Value fragment, u32 axis) {
    const FragmentShape shape = FragmentShape::of(fragment->number);
    if (has_square_matrices_) return number(axis == 0 ? shape.rows : shape.columns);
    constexpr const char* sides[] = {"matrix_rows", "matrix_columns", "matrix_depth"};
    const u32 which = is_depth(fragment, axis) ? 2 : axis;
    const Specialization first = is_int(shape.elem) ? Specialization::integer_rows : Specialization::float_rows;
    return specialized(static_cast<Specialization>(static_cast<u32>(first) + which), sides[which]);
}

Id Emitter::count_along(Value fragment, u32 axis) {
    if (has_square_matrices_) return 0;
    const FragmentShape shape = FragmentShape::of(fragment->number);
    const Id all = derived(spv::OpUDiv, number(axis == 0 ? shape.rows : shape.columns), side_of(fragment, axis));
    return derived(spv::OpUDiv, all, shares_along(fragment, axis));
}

Id Emitter::shares_along(Value fragment, u32 axis) {
    if (is_depth(fragment, axis)) return number(1);
    return axis == 0 ? specialized(Specialization::shares_down, "shares_down")
                     : specialized(Specialization::shares_across, "shares_across");
}

Id Emitter::count_of(Value fragment) {
    const Id down = count_along(fragment, 0);
    return derived(spv::OpIMul, down, count_along(fragment, 1));
}

Id Emitter::matrix_type(Value fragment) {
    const FragmentShape shape = FragmentShape::of(fragment->number);
    const u32 feature = shape.elem == Elem::bf16 ? feature_matrix_bf16
                        : is_int(shape.elem)     ? feature_matrix_i8
                                                 : feature_matrix_f16;
    require(feature | (has_square_matrices_ ? u32{feature_square_matrices} : 0),
            has_matrices,
            "SPV_KHR_cooperative_matrix");
    return declare_type(op_type,
                        {component_type(shape.elem),
                         number(spv::ScopeSubgroup),
                         side_of(fragment, 0),
                         side_of(fragment, 1),
                         number(static_cast<u32>(shape.role))});
}

Id Emitter::matrix_at(Value fragment, Id row, Id column) {
    if (has_square_matrices_) return get(fragment);
    const Id index =
        emit(spv::OpIAdd, Elem::u32, {emit(spv::OpIMul, Elem::u32, {row, count_along(fragment, 1)}), column});
    return make(code,
                spv::OpAccessChain,
                pointer(spv::StorageClassFunction, matrix_type(fragment)),
                {get(fragment), index});
}

template <class Body> void Emitter::count_to(Id end, const Body& body) {
    const Id before = fresh();
    const Id header = fresh();
    const Id inside = fresh();
    const Id next = fresh();
    const Id after = fresh();
    const Id following = fresh();
    add(code, spv::OpBranch, {before});
    add(code, spv::OpLabel, {before});
    add(code, spv::OpBranch, {header});
    add(code, spv::OpLabel, {header});
    const Id turn = emit(spv::OpPhi, Elem::u32, {number(0), before, following, next});
    const Id goes_on = emit(spv::OpULessThan, Elem::boolean, {turn, end});
    add(code, spv::OpLoopMerge, {after, next, spv::LoopControlUnrollMask});
    add(code, spv::OpBranchConditional, {goes_on, inside, after});
    add(code, spv::OpLabel, {inside});
    body(turn);
    add(code, spv::OpBranch, {next});
    add(code, spv::OpLabel, {next});
    add(code, spv::OpIAdd, {type(Elem::u32), following, turn, number(1)});
    add(code, spv::OpBranch, {header});
    add(code, spv::OpLabel, {after});
}

// Calls `body(row, column, turn)`, for each of `turns` too.
template <class Body> void Emitter::each_matrix(Value fragment, Id turns, const Body& body) {
    if (has_square_matrices_) return body(0, 0, 0);
    const Id all = count_of(fragment);
    const Id across = count_along(fragment, 1);
    count_to(turns != 0 ? derived(spv::OpIMul, all, turns) : all, [&](Id nth) {
        const Id turn = turns != 0 ? emit(spv::OpUDiv, Elem::u32, {nth, all}) : 0;
        const Id which = turns != 0 ? emit(spv::OpUMod, Elem::u32, {nth, all}) : nth;
        const Id row = emit(spv::OpUDiv, Elem::u32, {which, across});
        body(row, emit(spv::OpUMod, Elem::u32, {which, across}), turn);
    });
}

Id Emitter::element_pointer(const Inst& address) {
    const Id each = emit(op_length, Elem::u32, {matrix_type(address.args[0])});
    const Id index = get(address.args[1]);
    const Words path{get(address.args[0]),
                     emit(spv::OpUDiv, Elem::u32, {index, each}),
                     emit(spv::OpUMod, Elem::u32, {index, each})};
    return make(code, spv::OpAccessChain, pointer(spv::StorageClassFunction, type(address.type)), path);
}

// Where one matrix of a fragment lies, for a load or a store.
Id Emitter::corner_in(const Inst& move, Id row, Id column) {
    const Value fragment = move.args[0];
    const Inst& place = *move.args[1];
    if (has_square_matrices_) return get(&place);
    const Id plane = built_in(spv::BuiltInSubgroupId, Elem::u32);
    const auto start = [&](u32 axis, Id nth) {
        const Id shares = shares_along(fragment, axis);
        const Id along =
            axis == 0 ? plane
                      : emit(spv::OpUDiv, Elem::u32, {plane, specialized(Specialization::shares_down, "shares_down")});
        const Id among_all =
            emit(spv::OpIAdd,
                 Elem::u32,
                 {emit(spv::OpIMul, Elem::u32, {nth, shares}), emit(spv::OpUMod, Elem::u32, {along, shares})});
        return emit(spv::OpIMul, Elem::u32, {among_all, side_of(fragment, axis)});
    };
    const Id first[] = {start(0, row), start(1, column)};
    const u64 major = move.number % 2;
    const u32 scalars = place.type.bytes() / Type(FragmentShape::of(fragment->number).elem).bytes();
    return shared_pointer(place,
                          emit(spv::OpIAdd,
                               Elem::u32,
                               {emit(spv::OpIMul, Elem::u32, {first[major], number(static_cast<u32>(move.number / 2))}),
                                emit(spv::OpUDiv, Elem::u32, {first[1 - major], number(scalars)})}));
}

void Emitter::set_words(const Inst& inst) {
    const Value fragment = inst.args[0];
    const Id of = matrix_type(fragment);
    const Id half = component_type(FragmentShape::of(fragment->number).elem);
    const Id pair = declare_type(spv::OpTypeVector, {half, 2});
    Id matrix = make(code, spv::OpLoad, of, {get(fragment)});
    for (u32 i = 0; i < 2 * (inst.args.size() - 1); ++i) {
        const Id both = make(code, spv::OpBitcast, pair, {get(inst.args[1 + i / 2])});
        matrix = make(code,
                      spv::OpCompositeInsert,
                      of,
                      {make(code, spv::OpCompositeExtract, half, {both, i % 2}), matrix, i});
    }
    add(code, spv::OpStore, {get(fragment), matrix});
}

Id Emitter::emit_matrix(const Inst& inst) {
    const Value fragment = inst.op == Op::fragment ? &inst : inst.args[0];
    const Elem elem = FragmentShape::of(fragment->number).elem;
    const Id of = matrix_type(fragment);
    if (inst.op == Op::fragment)
        return variable(has_square_matrices_ ? of : declare_type(spv::OpTypeArray, {of, count_of(fragment)}));
    if (inst.op == Op::fragment_length) {
        const Id each = emit(op_length, Elem::u32, {of});
        return has_square_matrices_ ? each : emit(spv::OpIMul, Elem::u32, {each, count_of(fragment)});
    }
    if (inst.op == Op::set_fragment) return set_words(inst), 0;

    const auto held = [&](Value whole, Id row, Id column) {
        return make(code, spv::OpLoad, matrix_type(whole), {matrix_at(whole, row, column)});
    };
    const auto layout = [&] {
        return Words{number(inst.number % 2),
                     number(static_cast<u32>(inst.number / 2)),
                     spv::MemoryAccessNonPrivatePointerMask};
    };
    each_matrix(fragment,
                inst.op == Op::multiply_add ? count_along(inst.args[1], 1) : 0,
                [&](Id row, Id column, Id step) {
                    const auto set = [&](spv::Op op, const Words& arguments) {
                        add(code, spv::OpStore, {matrix_at(fragment, row, column), make(code, op, of, arguments)});
                    };
                    if (inst.op == Op::fill_fragment) {
                        Id bits = get(inst.args[1]);
                        if (bits_of(elem) < 32) bits = emit(spv::OpUConvert, unsigned_of(bits_of(elem)), {bits});
                        set(spv::OpCompositeConstruct, {make(code, spv::OpBitcast, component_type(elem), {bits})});
                    } else if (inst.op == Op::multiply_add) {
                        const Words factors{held(inst.args[1], row, step),
                                            held(inst.args[2], step, column),
                                            held(fragment, row, column)};
                        set(op_multiply_add, is_int(elem) ? factors + Words{all_signed} : factors);
                    } else if (inst.op == Op::load_fragment) {
                        const Words from{corner_in(inst, row, column)};
                        set(op_load, from + layout());
                    } else {
                        const Words stored{corner_in(inst, row, column), held(fragment, row, column)};
                        add(code, op_store, stored + layout());
                    }
                });
    return 0;
}

}  // namespace cubex::detail::gen::vulkan::spirv
