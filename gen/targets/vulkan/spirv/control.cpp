// The entry point, its positions, and control flow.
#include "config.hpp"
#include "ir/builder.hpp"
#include "targets/vulkan/spirv/emitter.hpp"

namespace cubex::detail::gen::vulkan::spirv {
namespace {

// Debian 12's headers do not have its name.
constexpr u32 maximally_reconverges = 6023;

// NVIDIA's driver unrolls a loop of matrix products eight times however long it is, and then spills registers.
// Mesa unrolls a short loop, and only then pastes in the thousand instructions of a 64-bit division.
spv::LoopControlMask control_of(const Inst& loop) {
    constexpr int many = 64;
    int products = 0;
    walk(loop.regions[0], [&](const Inst& inst) { products += inst.op == Op::multiply_add ? 1 : 0; });
    const bool divides = contains(loop.regions[0], [](const Inst& inst) {
        return is_among(inst.op, Op::native_div, Op::native_rem) && inst.type.bits() == 64 &&
               !inst.args[1]->is_constant();
    });
    return products >= many || divides ? spv::LoopControlDontUnrollMask : spv::LoopControlMaskNone;
}

bool needs_layouts(const Function& function) {
    std::set<Type> types;
    walk(function.body, [&](const Inst& inst) {
        if (inst.op == Op::address && inst.args[0]->op == Op::shared) types.insert(inst.type);
    });
    return types.size() > 1 || contains(function.body, Op::fragment);
}

}  // namespace

Emitter::Emitter(const Kernel& kernel, const Function& function, const ArgumentBlock& block, u32 shared_bytes,
                 Dialect dialect)
    : kernel_(kernel),
      function_(function),
      block_(block),
      shared_bytes_(shared_bytes),
      address_type_(dialect.has_int64 ? Elem::u64 : word_pair),
      has_square_matrices_(dialect.has_square_matrices),
      lays_out_shared_(needs_layouts(function)),
      synchronises_(contains(function.body,
                             [](const Inst& inst) {
                                 return inst.op == Op::sync_plane || inst.op == Op::sync_cube || inst.op == Op::fence ||
                                        inst.op == Op::fence_cube;
                             })),
      ids_(function.pool.size()) {}

SpirvModule Emitter::run() {
    const Id entry = make(function_head,
                          spv::OpFunction,
                          type({}),
                          {spv::FunctionControlMaskNone, declare_type(spv::OpTypeFunction, {type({})})});
    add(function_head, spv::OpLabel, {fresh()});
    emit_block(function_.body, 0);
    add(code, spv::OpFunctionEnd, {});
    declare_entry(entry);

    SpirvModule module{.words = {}, .for_reading = assemble(true), .features = features()};
    if ((features() & feature_planes) != 0) {
        require(0, spv::CapabilityShader, "SPV_KHR_maximal_reconvergence");
        add(modes, spv::OpExecutionMode, {entry, maximally_reconverges});
    }
    if (CUBEX_TOOLS_KNOW_RECONVERGENCE != 0) module.for_reading = assemble(true);
    module.words = assemble(listing_ != 0);
    return module;
}

void Emitter::declare_entry(Id entry) {
    for (const spv::Capability always : {spv::CapabilityShader,
                                         spv::CapabilityPhysicalStorageBufferAddresses,
                                         spv::CapabilityVulkanMemoryModel,
                                         spv::CapabilityVulkanMemoryModelDeviceScope}) {
        require(0, always);
    }
    // Such a kernel is right only if its plane size is pinned, which goes with this feature.
    if (kernel_.plane != 0) require(feature_planes, spv::CapabilityGroupNonUniform);
    for (const auto& [element, arena] : arenas_) {
        if (arenas_.size() > 1) decorate(arena, spv::DecorationAliased);
    }

    add(head, spv::OpExtInstImport, Words{glsl_} + text("GLSL.std.450"));
    add(head, spv::OpMemoryModel, {spv::AddressingModelPhysicalStorageBuffer64, spv::MemoryModelVulkan});
    add(head, spv::OpEntryPoint, Words{spv::ExecutionModelGLCompute, entry} + text(kernel_.name) + interface());
    name(entry, kernel_.name);
    if (kernel_.units() != 0) {
        add(modes, spv::OpExecutionMode, {entry, spv::ExecutionModeLocalSize, kernel_.units(), 1, 1});
    } else {
        const Id units = specialized(Specialization::cube_units, "cube_dim");
        add(modes, spv::OpExecutionModeId, {entry, spv::ExecutionModeLocalSizeId, units, number(1), number(1)});
    }
    for (const auto& [bits, feature] :
         {std::pair{16U, feature_f16}, {32U, feature_special_floats}, {64U, feature_f64}}) {
        if ((features() & feature) == 0) continue;
        require(0, spv::CapabilitySignedZeroInfNanPreserve);
        require(0, spv::CapabilityRoundingModeRTE);
        add(modes, spv::OpExecutionMode, {entry, spv::ExecutionModeSignedZeroInfNanPreserve, bits});
        add(modes, spv::OpExecutionMode, {entry, spv::ExecutionModeRoundingModeRTE, bits});
    }
}

Words Emitter::operands(const Inst& inst) {
    Words ids;
    for (const Value arg : inst.args) ids.push_back(get(arg));
    return ids;
}

// Unless the block jumps, it goes on to the label `then`, or returns if that is 0.
void Emitter::emit_block(const Block& block, Id then) {
    for (const Inst* inst : block) {
        if (info(inst->op).effect == Effect::jumps) {
            then = inst->op == Op::break_ ? loop_.after : inst->op == Op::continue_ ? loop_.next : 0;
            break;
        }
        if (inst->source != nullptr && inst->source->listing != nullptr) emit_line(*inst->source);
        const Id id = ids_[inst->id] = emit_one(*inst);
        if (id != 0 && inst->label != nullptr) add(labels, spv::OpName, Words{id} + text(inst->label));
    }
    then != 0 ? add(code, spv::OpBranch, {then}) : add(code, spv::OpReturn, {});
}

void Emitter::emit_line(const Tree& statement) {
    if (listing_ == 0) {
        add(sources, spv::OpString, Words{listing_ = fresh()} + text(statement.listing));
        add(sources, spv::OpSource, {spv::SourceLanguageUnknown, 0, listing_});
    }
    add(code, spv::OpLine, {listing_, statement.line, 1});
}

Id Emitter::emit_one(const Inst& inst) {
    if (is_atomic(inst.op)) return emit_atomic(inst);
    if (is_position(inst.op) || inst.op == Op::native_cube_pos) return emit_position(inst);
    if (is_among(inst.op, OpGroup::fragment, Op::set_fragment)) return emit_matrix(inst);
    if (info(inst.op).effect == Effect::together) return emit_plane(inst);
    if (is_among(inst.op, OpGroup::byte_dot)) return emit_byte_dot(inst);
    switch (inst.op) {
        case Op::pairwise: return emit_pairwise(inst);
        case Op::native_pack_f16:
        case Op::pack_fp8_pair:
        case Op::unpack_e4m3_pair: return emit_packing(inst);
        case Op::argument:
        case Op::buffer: return is_chosen_buffer(inst) ? varying(get(inst.args[0])) : emit_field(inst);
        case Op::pointer: return get(inst.args[0]);
        case Op::var: return variable(type(inst.type));
        case Op::local:
        case Op::table: return emit_array(inst);
        case Op::shared: return 0;
        case Op::address: return emit_address(inst);
        case Op::load:
        case Op::store: return emit_access(inst);
        case Op::sync_plane:
        case Op::sync_cube:
        case Op::fence:
        case Op::fence_cube: emit_barrier(inst); return 0;
        case Op::if_: emit_branch(inst); return 0;
        case Op::for_:
        case Op::loop: emit_loop(inst); return 0;
        default: return emit_operation(inst);
    }
}

void Emitter::emit_branch(const Inst& branch) {
    const Id after = fresh();
    const Id arms[] = {fresh(), branch.regions[1].empty() ? after : fresh()};
    add(code, spv::OpSelectionMerge, {after, spv::SelectionControlMaskNone});
    add(code, spv::OpBranchConditional, {get(branch.args[0]), arms[0], arms[1]});
    for (std::size_t arm = 0; arm < 2 && arms[arm] != after; ++arm) {
        add(code, spv::OpLabel, {arms[arm]});
        emit_block(branch.regions[arm], after);
    }
    add(code, spv::OpLabel, {after});
}

void Emitter::emit_loop(const Inst& loop) {
    const Id counter = loop.op == Op::for_ ? variable(type(loop.type)) : 0;
    const Id header = fresh();
    const Id body = fresh();
    const Override within(loop_, {fresh(), fresh()});
    if (counter != 0) add(code, spv::OpStore, {counter, constant(loop.type, 0)});
    add(code, spv::OpBranch, {header});

    add(code, spv::OpLabel, {header});
    Id goes_on = 0;
    if (counter != 0) {
        ids_[loop.id] = emit(spv::OpLoad, loop.type, {counter});
        goes_on = emit(spv::OpULessThan, Elem::boolean, {get(&loop), get(loop.args[0])});
    }
    add(code, spv::OpLoopMerge, {loop_.after, loop_.next, control_of(loop)});
    counter != 0 ? add(code, spv::OpBranchConditional, {goes_on, body, loop_.after}) : add(code, spv::OpBranch, {body});

    add(code, spv::OpLabel, {body});
    emit_block(loop.regions[0], loop_.next);
    add(code, spv::OpLabel, {loop_.next});
    if (counter != 0)
        add(code, spv::OpStore, {counter, emit(spv::OpIAdd, loop.type, {get(&loop), constant(loop.type, 1)})});
    add(code, spv::OpBranch, {header});
    add(code, spv::OpLabel, {loop_.after});
}

Id Emitter::specialized(Specialization which, const char* label) {
    Id& id = specialized_[which];
    if (id != 0) return id;
    // The module must be valid as it stands, with room for the widest access.
    const bool is_size = which >= Specialization::shared_bytes && which < Specialization::shares_down;
    const u32 usual = which == Specialization::unit_mask ? 0 : is_size ? 16 : 1;
    id = make(globals, spv::OpSpecConstant, type(Elem::u32), {usual});
    decorate(id, spv::DecorationSpecId, {static_cast<u32>(which)});
    name(id, label);
    return id;
}

Id Emitter::derived(spv::Op op, Id a, Id b) {
    Id& id = derived_[{op, a, b}];
    if (id == 0) id = make(globals, spv::OpSpecConstantOp, type(Elem::u32), {op, a, b});
    return id;
}

Id Emitter::built_in(spv::BuiltIn which, Type of) {
    Id& id = built_ins_[which];
    if (id == 0) decorate(id = global(spv::StorageClassInput, type(of)), spv::DecorationBuiltIn, {which});
    return emit(spv::OpLoad, of, {id});
}

Id Emitter::emit_position(const Inst& inst) {
    const auto axis = static_cast<u32>(inst.number);
    constexpr const char* dims[] = {"cube_dim_x", "cube_dim_y", "cube_dim_z"};
    switch (inst.op) {
        case Op::native_cube_pos:
            return emit(spv::OpCompositeExtract, Elem::u32, {built_in(spv::BuiltInWorkgroupId, {Elem::u32, 3}), axis});
        case Op::unit_pos: return built_in(spv::BuiltInLocalInvocationIndex, Elem::u32);
        case Op::cube_dim:
            return specialized(static_cast<Specialization>(static_cast<u32>(Specialization::cube_dim_x) + axis),
                               dims[axis]);
        case Op::plane_dim: return specialized(Specialization::plane_dim, "plane_dim");
        default:
            require(feature_planes, spv::CapabilityGroupNonUniform);
            return built_in(inst.op == Op::plane_pos ? spv::BuiltInSubgroupId : spv::BuiltInSubgroupLocalInvocationId,
                            Elem::u32);
    }
}

}  // namespace cubex::detail::gen::vulkan::spirv

namespace cubex::detail::gen::vulkan {

SpirvModule emit_spirv(const Kernel& kernel, const Function& function, const ArgumentBlock& block, u32 shared_bytes,
                       Dialect dialect) {
    return spirv::Emitter(kernel, function, block, shared_bytes, dialect).run();
}

}  // namespace cubex::detail::gen::vulkan
