// Arguments, arrays, accesses, atomics and barriers.
#include "targets/vulkan/spirv/emitter.hpp"

namespace cubex::detail::gen::vulkan::spirv {
namespace {

constexpr const char* explicit_layout = "SPV_KHR_workgroup_memory_explicit_layout";

spv::Op atomic_instruction(const Inst& inst) {
    const Op op = inst.op;
    const Elem elem = inst.number == compares_signed ? Elem::i32 : inst.type.elem;
    if (is_float(elem))
        return op == Op::atomic_add   ? spv::OpAtomicFAddEXT
               : op == Op::atomic_min ? spv::OpAtomicFMinEXT
                                      : spv::OpAtomicFMaxEXT;
    switch (op) {
        case Op::atomic_load: return spv::OpAtomicLoad;
        case Op::atomic_exchange: return spv::OpAtomicExchange;
        case Op::atomic_add: return spv::OpAtomicIAdd;
        case Op::atomic_min: return is_signed(elem) ? spv::OpAtomicSMin : spv::OpAtomicUMin;
        case Op::atomic_max: return is_signed(elem) ? spv::OpAtomicSMax : spv::OpAtomicUMax;
        case Op::atomic_and: return spv::OpAtomicAnd;
        case Op::atomic_or: return spv::OpAtomicOr;
        default: return spv::OpAtomicXor;
    }
}

}  // namespace

Id Emitter::variable(Id pointee, const Words& first_value) {
    return make(function_head,
                spv::OpVariable,
                pointer(spv::StorageClassFunction, pointee),
                Words{spv::StorageClassFunction} + first_value);
}

Id Emitter::emit_array(const Inst& inst) {
    const auto length = static_cast<u32>(inst.op == Op::table ? inst.args.size() : inst.args[0]->number);
    const Id array = declare_type(spv::OpTypeArray, {type(inst.type), number(length)});
    if (inst.op == Op::local) return variable(array);
    const Id table = variable(array, {make(globals, spv::OpConstantComposite, array, operands(inst))});
    decorate(table, spv::DecorationNonWritable);
    return table;
}

// Specialization::unit_mask says why an address needs this.
Id Emitter::varying_zero() {
    const Id unit = built_in(spv::BuiltInLocalInvocationIndex, Elem::u32);
    return emit(spv::OpBitwiseAnd, Elem::u32, {unit, specialized(Specialization::unit_mask, "unit_mask")});
}

Id Emitter::varying(Id address) { return advance(address, as_offset(varying_zero())); }

Id Emitter::as_offset(Id low, Id high) {
    if (address_type_ != word_pair) return emit(spv::OpUConvert, Elem::u64, {low});
    return emit(spv::OpCompositeConstruct, word_pair, {low, high != 0 ? high : number(0)});
}

Id Emitter::advance(Id address, Id bytes) {
    const Id sum = emit(spv::OpIAdd, address_type_, {address, bytes});
    if (address_type_ != word_pair) return sum;
    const Id wrapped = emit(spv::OpULessThan, {Elem::boolean, 2}, {sum, address});
    const Id carries = emit(spv::OpCompositeExtract, Elem::boolean, {wrapped, 0});
    return emit(spv::OpIAdd,
                word_pair,
                {sum, as_offset(number(0), emit(spv::OpSelect, Elem::u32, {carries, number(1), number(0)}))});
}

Id Emitter::scaled(Value index, u32 stride) {
    if (address_type_ != word_pair) {
        const Id wide = index->type == Elem::u64 ? get(index) : as_offset(get(index));
        return emit(spv::OpIMul, Elem::u64, {wide, constant(Elem::u64, stride)});
    }
    const auto part = [&](Id of, u32 nth) { return emit(spv::OpCompositeExtract, Elem::u32, {of, nth}); };
    const Id halves = declare_type(spv::OpTypeStruct, {type(Elem::u32), type(Elem::u32)});
    const bool is_pair = index->type == word_pair;
    const Id product =
        make(code, spv::OpUMulExtended, halves, {is_pair ? part(get(index), 0) : get(index), number(stride)});
    const Id low = part(product, 0);
    Id high = part(product, 1);
    if (is_pair)
        high =
            emit(spv::OpIAdd, Elem::u32, {high, emit(spv::OpIMul, Elem::u32, {part(get(index), 1), number(stride)})});
    return as_offset(low, high);
}

Id Emitter::emit_field(const Inst& inst) {
    const auto type_of = [&](const ArgumentBlock::Field& field) {
        return field.is_address() ? address_type_ : field.type;
    };
    const bool overflows = block_.bytes > push_constant_bytes;
    if (push_constants_ == 0) {
        Words members;
        Words offsets;
        for (const ArgumentBlock::Field& field : block_.fields) {
            members.push_back(type(type_of(field)));
            offsets.push_back(field.offset);
        }
        push_constants_ = global(spv::StorageClassPushConstant,
                                 overflows ? block({type(address_type_)}, {0}) : block(members, offsets));
        name(push_constants_, "arguments");
    }
    const auto member = [&](std::size_t index, Type of) {
        const Words path{push_constants_, number(static_cast<u32>(index))};
        return emit(spv::OpLoad,
                    of,
                    {make(code, spv::OpAccessChain, pointer(spv::StorageClassPushConstant, type(of)), path)});
    };
    const std::size_t index = block_.index_of(inst);
    const ArgumentBlock::Field& field = block_.fields[index];
    const Type of = type_of(field);
    Id value = !overflows ? member(index, of)
                          : emit(spv::OpLoad,
                                 of,
                                 {buffer_pointer(member(0, address_type_), field.offset, of),
                                  spv::MemoryAccessAlignedMask,
                                  of.bytes()});
    if (field.is_address()) value = varying(value);
    if (field.name != nullptr) name(value, field.name);
    return value;
}

Id Emitter::buffer_pointer(Id first, u32 offset, Type pointee) {
    if (pointee == Elem::u8) require(feature_bytes, spv::CapabilityStorageBuffer8BitAccess);
    if (pointee == Elem::u16) require(feature_shorts, spv::CapabilityStorageBuffer16BitAccess);
    const bool is_pair = address_type_ == word_pair;
    if (offset != 0) first = advance(first, is_pair ? as_offset(number(offset)) : constant(Elem::u64, offset));
    return make(code,
                is_pair ? spv::OpBitcast : spv::OpConvertUToPtr,
                pointer(spv::StorageClassPhysicalStorageBuffer, type(pointee)),
                {first});
}

Id Emitter::arena_length(u32 element_bytes) {
    if (!kernel_.sizes_shared) return number(shared_bytes_ / element_bytes);
    const Id bytes = specialized(Specialization::shared_bytes, "shared_bytes");
    return derived(spv::OpUDiv, bytes, number(element_bytes));
}

Id Emitter::arena_of(Type element) {
    const u32 size = element.bytes();
    Id& arena = arenas_[type(element)];
    if (arena != 0) return arena;
    // A type of its own, since a local array of the same length may have no stride.
    const Id whole = fresh_global();
    add(globals, spv::OpTypeArray, {whole, type(element), arena_length(size)});
    if (!lays_out_shared_) return arena = global(spv::StorageClassWorkgroup, whole);
    require(feature_shared_layout, spv::CapabilityWorkgroupMemoryExplicitLayoutKHR, explicit_layout);
    if (size == 1) require(feature_shared_bytes, spv::CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR);
    if (size == 2) require(feature_shared_shorts, spv::CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR);
    decorate(whole, spv::DecorationArrayStride, {size});
    return arena = global(spv::StorageClassWorkgroup, block({whole}, {0}));
}

Id Emitter::shared_pointer(const Inst& address, Id further) {
    const u32 size = address.type.bytes();
    const Id arena = arena_of(address.type);

    // The whole offset is a multiple of the size, but where its two parts are not, they must be added in bytes.
    const Inst& array = *address.args[0];
    const Step step = Step::of(address);
    const u32 offset = Sizing::of(array).low + step.offset;
    const u32 unit = step.stride % size == 0 && offset % size == 0 ? size : 1;
    Id index = get(address.args[1]);
    if (step.stride != unit) index = emit(spv::OpIMul, Elem::u32, {index, number(step.stride / unit)});
    if (offset != 0) index = emit(spv::OpIAdd, Elem::u32, {index, number(offset / unit)});
    if (unit != size) index = emit(spv::OpUDiv, Elem::u32, {index, number(size)});
    if (is_sized_at_launch(array) && !array.args[0]->is(0))
        index = emit(spv::OpIAdd, Elem::u32, {index, emit(spv::OpUDiv, Elem::u32, {get(array.args[0]), number(size)})});
    if (!address.args[1]->is_constant()) index = emit(spv::OpIAdd, Elem::u32, {index, varying_zero()});
    if (further != 0) index = emit(spv::OpIAdd, Elem::u32, {index, further});
    const Words path = lays_out_shared_ ? Words{arena, number(0), index} : Words{arena, index};
    return make(code, spv::OpAccessChain, pointer(spv::StorageClassWorkgroup, type(address.type)), path);
}

Id Emitter::emit_address(const Inst& address) {
    const Value root = address.args[0];
    const Value index = address.args[1];
    if (root->op == Op::shared) return shared_pointer(address);
    if (root->op == Op::fragment && !has_square_matrices_) return element_pointer(address);
    if (root->op != Op::buffer)
        return make(code,
                    spv::OpAccessChain,
                    pointer(spv::StorageClassFunction, type(address.type)),
                    {get(root), get(index)});
    const Step step = Step::of(address);
    return buffer_pointer(step.stride != 0 ? advance(get(root), scaled(index, step.stride)) : get(root),
                          step.offset,
                          address.type);
}

Id Emitter::emit_access(const Inst& inst) {
    const Value place = inst.args[0];
    const Value root = root_of(place);
    Words memory;
    if (root->op == Op::shared) memory = {spv::MemoryAccessNonPrivatePointerMask};
    if (root->op == Op::buffer) {
        memory = {spv::MemoryAccessAlignedMask, place->type.bytes()};
        if (!kernel_.is_input(*root) && synchronises_) memory[0] |= spv::MemoryAccessNonPrivatePointerMask;
        if (static_cast<Cache>(inst.number) == Cache::streaming) memory[0] |= spv::MemoryAccessNontemporalMask;
    }
    if (inst.op == Op::load) {
        const Id value = emit(spv::OpLoad, place->type, Words{get(place)} + memory);
        return inst.type == place->type ? value : emit(spv::OpUConvert, inst.type, {value});
    }
    const Value value = inst.args[1];
    add(code,
        spv::OpStore,
        Words{get(place), value->type == place->type ? get(value) : emit(spv::OpUConvert, place->type, {get(value)})} +
            memory);
    return 0;
}

Id Emitter::emit_atomic(const Inst& inst) {
    const Value place = inst.args[0];
    const bool shared = root_of(place)->op == Op::shared;
    const bool wide = place->type.bits() == 64;
    if (is_float(place->type.elem) && inst.op == Op::atomic_add) {
        require(wide ? feature_atomic_add_f64 : feature_atomic_add_f32,
                wide ? spv::CapabilityAtomicFloat64AddEXT : spv::CapabilityAtomicFloat32AddEXT,
                "SPV_EXT_shader_atomic_float_add");
    } else if (is_float(place->type.elem)) {
        require(wide ? feature_atomic_min_max_f64 : feature_atomic_min_max_f32,
                wide ? spv::CapabilityAtomicFloat64MinMaxEXT : spv::CapabilityAtomicFloat32MinMaxEXT,
                "SPV_EXT_shader_atomic_float_min_max");
    } else if (wide) {
        require(shared ? feature_shared_atomic_64 : feature_atomic_64, spv::CapabilityInt64Atomics);
    }

    const Id relaxed = number(spv::MemorySemanticsMaskNone);
    Words arguments{get(place), number(shared ? spv::ScopeWorkgroup : spv::ScopeDevice), relaxed};
    if (inst.op == Op::atomic_compare_exchange) {
        return emit(spv::OpAtomicCompareExchange,
                    inst.type,
                    arguments + Words{relaxed, get(inst.args[2]), get(inst.args[1])});
    }
    if (inst.op != Op::atomic_load) arguments.push_back(get(inst.args[1]));
    if (inst.op != Op::atomic_store) return emit(atomic_instruction(inst), inst.type, arguments);
    add(code, spv::OpAtomicStore, arguments);
    return 0;
}

void Emitter::emit_barrier(const Inst& inst) {
    constexpr u32 shared_memory = u32{spv::MemorySemanticsAcquireReleaseMask} |
                                  spv::MemorySemanticsWorkgroupMemoryMask | spv::MemorySemanticsMakeAvailableMask |
                                  spv::MemorySemanticsMakeVisibleMask;
    constexpr u32 all_memory = shared_memory | spv::MemorySemanticsUniformMemoryMask;
    if (inst.op == Op::sync_plane) require(feature_planes, spv::CapabilityGroupNonUniform);
    const Id scope = number(inst.op == Op::sync_plane ? spv::ScopeSubgroup
                            : inst.op == Op::fence    ? spv::ScopeDevice
                                                      : spv::ScopeWorkgroup);
    if (inst.op == Op::fence || inst.op == Op::fence_cube)
        return add(code, spv::OpMemoryBarrier, {scope, number(all_memory)});
    add(code,
        spv::OpControlBarrier,
        {scope, scope, number(inst.number == orders_only_shared ? shared_memory : all_memory)});
}

}  // namespace cubex::detail::gen::vulkan::spirv
