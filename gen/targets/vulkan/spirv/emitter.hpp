// Spells a lowered function in SPIR-V.
#pragma once
#include <cubex/ir/spirv.hpp>

#include "targets/vulkan/emit.hpp"
#include "targets/vulkan/spirv/module.hpp"

namespace cubex::detail::gen::vulkan::spirv {

class Emitter : Module {
public:
    Emitter(const Kernel& kernel, const Function& function, const ArgumentBlock& block, u32 shared_bytes,
            Dialect dialect);

    SpirvModule run();

private:
    struct Loop {
        Id next = 0;
        Id after = 0;
    };

    Id get(Value value) { return value->is_constant() ? constant(value->type, value->number) : ids_[value->id]; }
    Words operands(const Inst& inst);
    Id emit(spv::Op op, Type result, const Words& arguments) { return make(code, op, type(result), arguments); }

    // control.cpp
    void emit_block(const Block& block, Id then);
    void emit_line(const Tree& statement);
    Id emit_one(const Inst& inst);
    void emit_branch(const Inst& branch);
    void emit_loop(const Inst& loop);
    Id emit_position(const Inst& inst);
    Id specialized(Specialization which, const char* label);
    Id derived(spv::Op op, Id a, Id b);
    Id built_in(spv::BuiltIn which, Type of);
    void declare_entry(Id entry);

    // memory.cpp
    Id variable(Id pointee, const Words& first_value = {});
    Id emit_array(const Inst& inst);
    Id varying_zero();
    Id varying(Id address);
    Id advance(Id address, Id bytes);
    Id as_offset(Id low, Id high = 0);
    Id scaled(Value index, u32 stride);
    Id arena_length(u32 element_bytes);
    Id emit_field(const Inst& inst);
    Id emit_address(const Inst& address);
    Id buffer_pointer(Id first, u32 offset, Type pointee);
    Id arena_of(Type element);
    // `further` elements on, unless that is 0.
    Id shared_pointer(const Inst& address, Id further = 0);
    Id emit_access(const Inst& inst);
    Id emit_atomic(const Inst& inst);
    void emit_barrier(const Inst& inst);

    // matrices.cpp
    Id component_type(Elem elem);
    Id side_of(Value fragment, u32 axis);
    Id count_along(Value fragment, u32 axis);
    Id shares_along(Value fragment, u32 axis);
    Id count_of(Value fragment);
    Id matrix_type(Value fragment);
    Id matrix_at(Value fragment, Id row, Id column);
    template <class Body> void count_to(Id end, const Body& body);
    template <class Body> void each_matrix(Value fragment, Id turns, const Body& body);
    Id element_pointer(const Inst& address);
    Id corner_in(const Inst& move, Id row, Id column);
    void set_words(const Inst& inst);
    Id emit_matrix(const Inst& inst);

    // packed.cpp
    Id halves_type(int lanes);
    Id fp8_type(Elem elem);
    Id emit_byte_dot(const Inst& inst);
    Id emit_pairwise(const Inst& inst);
    Id emit_packing(const Inst& inst);

    // operations.cpp
    Id emit_operation(const Inst& inst);
    Id emit_cast(const Inst& inst);
    Id from_last_active(Id value, Type of);
    Id emit_plane(const Inst& inst);
    Id extended(u32 instruction, Type result, const Words& arguments) {
        return emit(spv::OpExtInst, result, Words{glsl_, instruction} + arguments);
    }

    const Kernel& kernel_;
    const Function& function_;
    const ArgumentBlock& block_;
    u32 shared_bytes_;
    Type address_type_;
    bool has_square_matrices_;
    bool lays_out_shared_;  // as it must be to be seen as several types
    bool synchronises_;     // so what one unit writes to a buffer, another may read
    std::vector<Id> ids_;
    Loop loop_;
    Id glsl_ = fresh_global();
    Id push_constants_ = 0;
    Id listing_ = 0;
    std::map<Specialization, Id> specialized_;
    std::map<Words, Id> derived_;  // from those
    std::map<spv::BuiltIn, Id> built_ins_;
    std::map<Id, Id> arenas_;  // all of shared memory, as an array of each type that is used
};

}  // namespace cubex::detail::gen::vulkan::spirv
