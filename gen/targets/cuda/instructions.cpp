#include "targets/cuda/instructions.hpp"

#include "ir/text.hpp"

namespace cubex::detail::gen::cuda {
namespace {

// The instruction for both halves of a word. Before sm_90, bf16 has only a fused sum and product.
std::string pairwise_instruction(const Inst& inst) {
    const auto op = static_cast<Op>(inst.number >> 8);
    const Elem elem = static_cast<Elem>(inst.number & 0xFF);
    const auto through_fma = [](const char* constant, const char* operands) {
        return concat("{.reg .b32 k; mov.b32 k, ", constant, "; fma.rn.bf16x2 %0, ", operands, ";}");
    };
    if (elem == Elem::bf16 && op == Op::add) return through_fma("0x3F803F80", "%1, k, %2");
    if (elem == Elem::bf16 && op == Op::sub) return through_fma("0xBF80BF80", "%2, k, %1");
    if (elem == Elem::bf16 && op == Op::mul) return through_fma("0x80008000", "%1, %2, k");
    constexpr const char* operands[] = {"%1;", "%1, %2;", "%1, %2, %3;"};
    const bool rounds = is_among(op, OpGroup::polynomial, Op::fma);
    return concat(info(op).name, rounds ? ".rn." : ".", spell(elem), "x2 %0, ", operands[inst.args.size() - 1]);
}

std::string fp8_packing(const Inst& inst) {
    return concat("{.reg .b16 p; cvt.rn.satfinite.",
                  spell(static_cast<Elem>(inst.number)),
                  inst.args.size() == 1 ? "x2.f16x2 p, %1;" : "x2.f32 p, %2, %1;",
                  " cvt.u32.u16 %0, p;}");
}

}  // namespace

std::string instruction_for(const Inst& inst, int architecture) {
    switch (inst.op) {
        case Op::dot_i8: return "dp4a.s32.s32 %0, %1, %2, %3;";
        case Op::dot_u8: return "dp4a.u32.u32 %0, %1, %2, %3;";
        case Op::dot_i8_u8: return "dp4a.s32.u32 %0, %1, %2, %3;";
        case Op::pack_bf16: return "cvt.rn.bf16x2.f32 %0, %2, %1;";
        case Op::pack_f16:
            return architecture >= 80
                       ? "cvt.rn.f16x2.f32 %0, %2, %1;"
                       : "{.reg .b16 a, b; cvt.rn.f16.f32 a, %1; cvt.rn.f16.f32 b, %2; mov.b32 %0, {a, b};}";
        case Op::unpack_f16: return "{.reg .b16 a, b; mov.b32 {a, b}, %1; cvt.f32.f16 %0, a;}";
        case Op::pack_fp8_pair: return fp8_packing(inst);
        case Op::unpack_e4m3_pair: return "{.reg .b16 p; cvt.u16.u32 p, %1; cvt.rn.f16x2.e4m3x2 %0, p;}";
        case Op::pairwise: return pairwise_instruction(inst);
        default: return {};
    }
}

std::string hinted_access(const Inst& access, bool is_constant, int architecture) {
    const auto cache = static_cast<Cache>(access.number);
    const Type type = access.args[0]->type;
    // L2 takes its priority from a policy, which sm_80 was the first to have.
    const bool has_policy = cache == Cache::keep && architecture >= 80;

    std::string lanes = "%0";
    for (int lane = 1; lane < type.lanes; ++lane) lanes += concat(", %", lane);
    if (type.lanes > 1) lanes = concat('{', lanes, '}');
    const std::string address = concat("[%", type.lanes, ']');
    const std::string instruction =
        concat(access.op == Op::load ? "ld.global" : "st.global",
               cache == Cache::streaming   ? ".cs"
               : cache == Cache::bypass_l1 ? ".cg"
                                           : "",
               is_constant ? ".nc" : "",
               cache == Cache::keep ? ".L1::evict_last" : "",
               has_policy ? ".L2::cache_hint" : "",
               type.lanes > 1 ? concat(".v", type.lanes) : "",
               is_float(type.elem) ? ".f" : ".u",
               type.bits(),
               ' ',
               access.op == Op::load ? concat(lanes, ", ", address) : concat(address, ", ", lanes));
    return has_policy
               ? concat("{.reg .b64 p; createpolicy.fractional.L2::evict_last.b64 p, 1.0; ", instruction, ", p;}")
               : instruction + ';';
}

}  // namespace cubex::detail::gen::cuda
