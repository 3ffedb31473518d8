// Operations on values.
#include <spirv/unified1/GLSL.std.450.h>

#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "targets/vulkan/spirv/emitter.hpp"

namespace cubex::detail::gen::vulkan::spirv {
namespace {

// An operation's instruction for each kind of operand, with 0 where there is none.
struct Row {
    Op op;
    u32 for_float;
    u32 for_unsigned = 0;
    u32 for_signed = for_unsigned;
    u32 for_bool = 0;
};

constexpr Row core_instructions[] = {
    {Op::add, spv::OpFAdd, spv::OpIAdd},
    {Op::sub, spv::OpFSub, spv::OpISub},
    {Op::mul, spv::OpFMul, spv::OpIMul},
    {Op::neg, spv::OpFNegate, spv::OpSNegate},
    {Op::fast_div, spv::OpFDiv},
    {Op::native_div, 0, spv::OpUDiv, spv::OpSDiv},
    {Op::native_rem, 0, spv::OpUMod, 0},
    {Op::native_shl, 0, spv::OpShiftLeftLogical},
    {Op::native_shr, 0, spv::OpShiftRightLogical, spv::OpShiftRightArithmetic},
    {Op::bit_and, 0, spv::OpBitwiseAnd, spv::OpBitwiseAnd, spv::OpLogicalAnd},
    {Op::bit_or, 0, spv::OpBitwiseOr, spv::OpBitwiseOr, spv::OpLogicalOr},
    {Op::bit_xor, 0, spv::OpBitwiseXor, spv::OpBitwiseXor, spv::OpLogicalNotEqual},
    {Op::bit_not, 0, spv::OpNot},
    {Op::logical_not, 0, 0, 0, spv::OpLogicalNot},
    {Op::select, 0, 0, 0, spv::OpSelect},
    {Op::eq, spv::OpFOrdEqual, spv::OpIEqual, spv::OpIEqual, spv::OpLogicalEqual},
    {Op::ne, spv::OpFUnordNotEqual, spv::OpINotEqual, spv::OpINotEqual, spv::OpLogicalNotEqual},
    {Op::lt, spv::OpFOrdLessThan, spv::OpULessThan, spv::OpSLessThan},
    {Op::le, spv::OpFOrdLessThanEqual, spv::OpULessThanEqual, spv::OpSLessThanEqual},
    {Op::is_nan, spv::OpIsNan},
    {Op::is_inf, spv::OpIsInf},
    {Op::count_ones, 0, spv::OpBitCount},
    {Op::reverse_bits, 0, spv::OpBitReverse},
    {Op::line, spv::OpCompositeConstruct, spv::OpCompositeConstruct},
};

constexpr Row glsl_instructions[] = {
    {Op::abs, GLSLstd450FAbs},
    {Op::min, GLSLstd450NMin, GLSLstd450UMin, GLSLstd450SMin},
    {Op::max, GLSLstd450NMax, GLSLstd450UMax, GLSLstd450SMax},
    {Op::fma, GLSLstd450Fma},
    {Op::sqrt, GLSLstd450Sqrt},
    {Op::rsqrt, GLSLstd450InverseSqrt},
    {Op::round, GLSLstd450RoundEven},
    {Op::floor, GLSLstd450Floor},
    {Op::ceil, GLSLstd450Ceil},
    {Op::trunc, GLSLstd450Trunc},
    {Op::highest_bit, 0, GLSLstd450FindUMsb},
    {Op::fast_sqrt, GLSLstd450Sqrt},
    {Op::fast_rsqrt, GLSLstd450InverseSqrt},
    {Op::fast_exp, GLSLstd450Exp},
    {Op::fast_exp2, GLSLstd450Exp2},
    {Op::fast_log, GLSLstd450Log},
    {Op::fast_log2, GLSLstd450Log2},
    {Op::fast_pow, GLSLstd450Pow},
    {Op::fast_sin, GLSLstd450Sin},
    {Op::fast_cos, GLSLstd450Cos},
};

constexpr Row plane_arithmetic[] = {
    {Op::plane_sum, spv::OpGroupNonUniformFAdd, spv::OpGroupNonUniformIAdd},
    {Op::plane_inclusive_sum, spv::OpGroupNonUniformFAdd, spv::OpGroupNonUniformIAdd},
    {Op::plane_exclusive_sum, spv::OpGroupNonUniformFAdd, spv::OpGroupNonUniformIAdd},
    {Op::plane_prod, spv::OpGroupNonUniformFMul, spv::OpGroupNonUniformIMul},
    {Op::plane_inclusive_prod, spv::OpGroupNonUniformFMul, spv::OpGroupNonUniformIMul},
    {Op::plane_exclusive_prod, spv::OpGroupNonUniformFMul, spv::OpGroupNonUniformIMul},
    {Op::plane_min, 0, spv::OpGroupNonUniformUMin, spv::OpGroupNonUniformSMin},
    {Op::plane_max, 0, spv::OpGroupNonUniformUMax, spv::OpGroupNonUniformSMax},
};

template <std::size_t count> u32 look_up(const Row (&rows)[count], const Inst& inst) {
    for (const Row& row : rows) {
        if (row.op != inst.op) continue;
        const Elem elem = inst.args[0]->type.elem;
        return elem == Elem::boolean ? row.for_bool
               : is_float(elem)      ? row.for_float
               : is_signed(elem)     ? row.for_signed
                                     : row.for_unsigned;
    }
    return 0;
}

[[noreturn]] void no_spelling(const Inst& inst) {
    throw InternalError(concat(info(inst.op).name, " has no spelling in SPIR-V"));
}

}  // namespace

Id Emitter::emit_cast(const Inst& inst) {
    const Elem from = inst.args[0]->type.elem;
    const Elem to = inst.type.elem;
    const Id value = get(inst.args[0]);
    if (type(from) == type(to)) return value;
    const bool integers = is_int(from) && is_int(to);
    if (inst.op == Op::bit_cast || (integers && bits_of(from) == bits_of(to))) return emit(spv::OpBitcast, to, {value});
    if (integers && is_signed(from)) return emit(spv::OpSConvert, to, {value});
    if (integers) {
        const Id resized = emit(spv::OpUConvert, unsigned_of(bits_of(to)), {value});
        return is_signed(to) ? emit(spv::OpBitcast, to, {resized}) : resized;
    }
    const spv::Op op = is_int(from) ? (is_signed(from) ? spv::OpConvertSToF : spv::OpConvertUToF)
                       : is_int(to) ? (is_signed(to) ? spv::OpConvertFToS : spv::OpConvertFToU)
                                    : spv::OpFConvert;
    const Id result = emit(op, to, {value});
    // Otherwise Mesa takes a conversion and its reverse to cancel.
    decorate(result, spv::DecorationNoContraction);
    return result;
}

Id Emitter::emit_operation(const Inst& inst) {
    Words arguments = operands(inst);
    // Mesa 26.2 splits a bitwise operation of 64 bits where it knows half of an operand, and lavapipe overruns its
    // stack when it joins the halves in a plane of 16. It also makes such operations of shifts and remainders. So the
    // operands are hidden behind what is elsewhere a constant 0.
    const bool may_mask = is_among(inst.op, Op::bit_and, Op::bit_or, Op::bit_xor, Op::bit_not) ||
                          inst.op == Op::native_shl || inst.op == Op::native_shr ||
                          (inst.op == Op::native_rem && !is_float(inst.type.elem));
    for (std::size_t i = 0; may_mask && i < arguments.size(); ++i) {
        const Type type = inst.args[i]->type;
        if (type.bits() == 64)
            arguments[i] = emit(spv::OpIAdd, type, {arguments[i], emit(spv::OpSConvert, type, {varying_zero()})});
    }
    // Lavapipe (Mesa 26.2) gets a quotient wrong where it works out that either operand is +0, so those are hidden too.
    for (std::size_t i = 0; inst.op == Op::fast_div && i < arguments.size(); ++i) {
        if (inst.args[i]->is_constant() && !inst.args[i]->is(0)) continue;
        const Type word = unsigned_of(inst.type.bits());
        const Id zero = word == Elem::u32 ? varying_zero() : emit(spv::OpUConvert, word, {varying_zero()});
        const Id bits = emit(spv::OpIAdd, word, {emit(spv::OpBitcast, word, {arguments[i]}), zero});
        arguments[i] = emit(spv::OpBitcast, inst.type, {bits});
    }
    const Type pair{Elem::f32, 2};
    switch (inst.op) {
        case Op::cast:
        case Op::bit_cast:
        case Op::native_cast: return emit_cast(inst);
        case Op::extract:
            return emit(spv::OpCompositeExtract, inst.type, {arguments[0], static_cast<u32>(inst.number)});
        case Op::unpack_f16:
            return emit(spv::OpCompositeExtract, inst.type, {extended(GLSLstd450UnpackHalf2x16, pair, arguments), 0});
        case Op::mul_hi: {
            const Id halves = declare_type(spv::OpTypeStruct, {type(inst.type), type(inst.type)});
            const Id product =
                make(code, is_signed(inst.type.elem) ? spv::OpSMulExtended : spv::OpUMulExtended, halves, arguments);
            return emit(spv::OpCompositeExtract, inst.type, {product, 1});
        }
        default: break;
    }
    const u32 core = look_up(core_instructions, inst);
    const u32 glsl = look_up(glsl_instructions, inst);
    if (core == 0 && glsl == 0) no_spelling(inst);
    const Id result =
        core != 0 ? emit(static_cast<spv::Op>(core), inst.type, arguments) : extended(glsl, inst.type, arguments);
    // What may be fused has been, by fuse_products.
    const bool as_written =
        is_among(inst.op, OpGroup::polynomial, Op::fma) || (inst.op == Op::fast_div && inst.precise);
    if (as_written && is_float(inst.type.elem)) decorate(result, spv::DecorationNoContraction);
    return result;
}

Id Emitter::from_last_active(Id value, Type of) {
    require(feature_planes, spv::CapabilityGroupNonUniformBallot);
    require(feature_planes, spv::CapabilityGroupNonUniformShuffle);
    const Id plane = number(spv::ScopeSubgroup);
    const Id active = emit(spv::OpGroupNonUniformBallot, {Elem::u32, 4}, {plane, constant(Elem::boolean, 1)});
    const Id last = emit(spv::OpGroupNonUniformBallotFindMSB, Elem::u32, {plane, active});
    return emit(spv::OpGroupNonUniformShuffle, of, {plane, value, last});
}

Id Emitter::emit_plane(const Inst& inst) {
    const auto call = [&](spv::Capability capability, spv::Op op, const Words& mode = {}) {
        require(feature_planes, capability);
        return emit(op, inst.type, Words{number(spv::ScopeSubgroup)} + mode + operands(inst));
    };
    if (const u32 arithmetic = look_up(plane_arithmetic, inst)) {
        const bool inclusive = inst.op == Op::plane_inclusive_sum || inst.op == Op::plane_inclusive_prod;
        // NVIDIA's driver 580 has one instruction to reduce 32-bit integers, and where it runs short of predicates it
        // guards that with the wrong one. So those are scanned, and the last active unit has the result.
        const bool by_scan = is_among(inst.op, OpGroup::reduction) && is_int(inst.type.elem) && inst.type.bits() == 32;
        const u32 mode = inclusive || by_scan                    ? spv::GroupOperationInclusiveScan
                         : is_among(inst.op, OpGroup::reduction) ? spv::GroupOperationReduce
                                                                 : spv::GroupOperationExclusiveScan;
        const Id result = call(spv::CapabilityGroupNonUniformArithmetic, static_cast<spv::Op>(arithmetic), {mode});
        return by_scan ? from_last_active(result, inst.type) : result;
    }
    switch (inst.op == Op::native_shuffle ? static_cast<Op>(inst.number) : inst.op) {
        case Op::plane_elect: return call(spv::CapabilityGroupNonUniform, spv::OpGroupNonUniformElect);
        case Op::plane_all: return call(spv::CapabilityGroupNonUniformVote, spv::OpGroupNonUniformAll);
        case Op::plane_any: return call(spv::CapabilityGroupNonUniformVote, spv::OpGroupNonUniformAny);
        case Op::plane_ballot: return call(spv::CapabilityGroupNonUniformBallot, spv::OpGroupNonUniformBallot);
        case Op::plane_broadcast_first:
            return call(spv::CapabilityGroupNonUniformBallot, spv::OpGroupNonUniformBroadcastFirst);
        case Op::plane_shuffle: return call(spv::CapabilityGroupNonUniformShuffle, spv::OpGroupNonUniformShuffle);
        case Op::plane_shuffle_xor:
            return call(spv::CapabilityGroupNonUniformShuffle, spv::OpGroupNonUniformShuffleXor);
        case Op::plane_shuffle_up:
            return call(spv::CapabilityGroupNonUniformShuffleRelative, spv::OpGroupNonUniformShuffleUp);
        case Op::plane_shuffle_down:
            return call(spv::CapabilityGroupNonUniformShuffleRelative, spv::OpGroupNonUniformShuffleDown);
        default: no_spelling(inst);
    }
}

}  // namespace cubex::detail::gen::vulkan::spirv
