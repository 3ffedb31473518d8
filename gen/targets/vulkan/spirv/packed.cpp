// Operations on the bytes and the halves of a word.
#include <spirv/unified1/GLSL.std.450.h>

#include "targets/vulkan/spirv/emitter.hpp"

namespace cubex::detail::gen::vulkan::spirv {
namespace {

// Debian 12's headers do not have their names.
constexpr auto has_fp8 = static_cast<spv::Capability>(4212);
constexpr auto saturates_to_fp8 = static_cast<spv::Decoration>(4216);
constexpr u32 e4m3_encoding = 4214;
constexpr u32 e5m2_encoding = 4215;

}  // namespace

Id Emitter::halves_type(int lanes) {
    require(feature_f16, spv::CapabilityFloat16);
    return type({Elem::f16, lanes});
}

// Of four lanes, which fill a word. Two would need 16-bit integers as well.
Id Emitter::fp8_type(Elem elem) {
    require(feature_fp8, has_fp8, "SPV_EXT_float8");
    const Id scalar = declare_type(spv::OpTypeFloat, {8, elem == Elem::e4m3 ? e4m3_encoding : e5m2_encoding});
    return declare_type(spv::OpTypeVector, {scalar, 4});
}

Id Emitter::emit_byte_dot(const Inst& inst) {
    require(feature_dot_product, spv::CapabilityDotProduct, "SPV_KHR_integer_dot_product");
    require(feature_dot_product, spv::CapabilityDotProductInput4x8BitPacked);
    const spv::Op op = inst.op == Op::dot_i8 ? spv::OpSDot : inst.op == Op::dot_u8 ? spv::OpUDot : spv::OpSUDot;
    const Words arguments = operands(inst);
    // The instructions that take a sum saturate.
    const Id product =
        emit(op, inst.type, {arguments[0], arguments[1], spv::PackedVectorFormatPackedVectorFormat4x8Bit});
    return emit(spv::OpIAdd, inst.type, {product, arguments[2]});
}

Id Emitter::emit_pairwise(const Inst& inst) {
    const Id pair = halves_type(2);
    Words halves;
    for (const Id word : operands(inst)) halves.push_back(make(code, spv::OpBitcast, pair, {word}));
    const auto core = [&](spv::Op op) { return make(code, op, pair, halves); };
    const auto glsl = [&](u32 instruction) {
        return make(code, spv::OpExtInst, pair, Words{glsl_, instruction} + halves);
    };

    const auto op = static_cast<Op>(inst.number >> 8);
    Id result = 0;
    switch (op) {
        case Op::add: result = core(spv::OpFAdd); break;
        case Op::sub: result = core(spv::OpFSub); break;
        case Op::mul: result = core(spv::OpFMul); break;
        case Op::neg: result = core(spv::OpFNegate); break;
        case Op::abs: result = glsl(GLSLstd450FAbs); break;
        case Op::min: result = glsl(GLSLstd450NMin); break;
        case Op::max: result = glsl(GLSLstd450NMax); break;
        default: result = glsl(GLSLstd450Fma);
    }
    if (is_among(op, OpGroup::polynomial, Op::fma)) decorate(result, spv::DecorationNoContraction);
    return emit(spv::OpBitcast, inst.type, {result});
}

Id Emitter::emit_packing(const Inst& inst) {
    const Words arguments = operands(inst);
    const Id pair = halves_type(2);
    const auto convert = [&](Id to, Id value) {
        const Id result = make(code, spv::OpFConvert, to, {value});
        decorate(result, spv::DecorationNoContraction);
        return result;
    };
    Id result = 0;
    if (inst.op == Op::native_pack_f16) {
        result = convert(pair, emit(spv::OpCompositeConstruct, {Elem::f32, 2}, arguments));
    } else if (inst.op == Op::unpack_e4m3_pair) {
        const Id four = convert(halves_type(4), make(code, spv::OpBitcast, fp8_type(Elem::e4m3), arguments));
        result = make(code, spv::OpVectorShuffle, pair, {four, four, 0, 1});
    } else {
        const Id zero = constant(Elem::f32, 0);
        const Words two =
            arguments.size() == 2 ? arguments : Words{extended(GLSLstd450UnpackHalf2x16, {Elem::f32, 2}, arguments)};
        result = convert(fp8_type(static_cast<Elem>(inst.number)),
                         emit(spv::OpCompositeConstruct, {Elem::f32, 4}, two + Words{zero, zero}));
        decorate(result, saturates_to_fp8);
    }
    return emit(spv::OpBitcast, inst.type, {result});
}

}  // namespace cubex::detail::gen::vulkan::spirv
