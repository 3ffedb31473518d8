// Cooperative matrices, each in a variable.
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

}  // namespace

Id Emitter::component_type(Elem elem) {
    if (elem == Elem::i8) require(feature_bytes, spv::CapabilityInt8);
    if (elem == Elem::f16) require(0, spv::CapabilityFloat16);
    if (elem != Elem::bf16) return type(elem);
    require(0, has_bf16, "SPV_KHR_bfloat16");
    require(0, has_bf16_matrices);
    return declare_type(spv::OpTypeFloat, {16, bf16_encoding});
}

Id Emitter::matrix_type(Value fragment) {
    const FragmentShape shape = FragmentShape::of(fragment->number);
    const bool small = shape.rows < fragment_side;
    const u32 feature = shape.elem == Elem::bf16 ? feature_matrix_bf16
                        : is_int(shape.elem)     ? (small ? feature_small_matrix_i8 : feature_matrix_i8)
                        : small                  ? feature_small_matrix_f16
                                                 : feature_matrix_f16;
    require(feature, has_matrices, "SPV_KHR_cooperative_matrix");
    return declare_type(op_type,
                        {component_type(shape.elem),
                         number(spv::ScopeSubgroup),
                         number(shape.rows),
                         number(shape.columns),
                         number(static_cast<u32>(shape.role))});
}

Id Emitter::emit_matrix(const Inst& inst) {
    if (inst.op == Op::fragment) return variable(matrix_type(&inst));
    const Value fragment = inst.args[0];
    const Elem elem = FragmentShape::of(fragment->number).elem;
    const Id of = matrix_type(fragment);
    const auto held = [&](Value matrix) { return make(code, spv::OpLoad, matrix_type(matrix), {get(matrix)}); };
    const auto set = [&](spv::Op op, const Words& arguments) {
        add(code, spv::OpStore, {get(fragment), make(code, op, of, arguments)});
    };
    const auto layout = [&] {
        return Words{number(inst.number % 2),
                     number(static_cast<u32>(inst.number / 2)),
                     spv::MemoryAccessNonPrivatePointerMask};
    };
    switch (inst.op) {
        case Op::fragment_length: return emit(op_length, Elem::u32, {of});
        case Op::fill_fragment: {
            Id bits = get(inst.args[1]);
            if (bits_of(elem) < 32) bits = emit(spv::OpUConvert, unsigned_of(bits_of(elem)), {bits});
            set(spv::OpCompositeConstruct, {make(code, spv::OpBitcast, component_type(elem), {bits})});
            break;
        }
        case Op::set_fragment: {
            const Id half = component_type(elem);
            const Id pair = declare_type(spv::OpTypeVector, {half, 2});
            Id matrix = held(fragment);
            for (u32 i = 0; i < 2 * (inst.args.size() - 1); ++i) {
                const Id both = make(code, spv::OpBitcast, pair, {get(inst.args[1 + i / 2])});
                matrix = make(code,
                              spv::OpCompositeInsert,
                              of,
                              {make(code, spv::OpCompositeExtract, half, {both, i % 2}), matrix, i});
            }
            add(code, spv::OpStore, {get(fragment), matrix});
            break;
        }
        case Op::load_fragment: set(op_load, Words{get(inst.args[1])} + layout()); break;
        case Op::store_fragment: {
            const Words stored{get(inst.args[1]), held(fragment)};
            add(code, op_store, stored + layout());
            break;
        }
        default: {
            const Words factors{held(inst.args[1]), held(inst.args[2]), held(fragment)};
            set(op_multiply_add, is_int(elem) ? factors + Words{all_signed} : factors);
        }
    }
    return 0;
}

}  // namespace cubex::detail::gen::vulkan::spirv
