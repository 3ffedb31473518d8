// What the passes on tiles share.
#pragma once
#include <functional>
#include <set>

#include "passes/tiles/form.hpp"

namespace cubex::detail::gen::tiling {

// For the report and for messages: its own name if it has one, and otherwise the way that it was made.
std::string name_of(Value tile);

inline bool is_by_groups(const Inst& inst) {
    return inst.op == Op::tile_accumulate && Product::of(inst).engine == Engine::warpgroups;
}

bool is_input_load(Value value, const Kernel& kernel);

// Whether a load takes more than a scalar, and at least a word, at a time.
inline bool moves_in_lines(const Inst& load) {
    const u32 lanes = TileAccess::of(load).facts.lanes;
    return lanes > 1 && lanes * Type(load.type.elem).bytes() >= 4;
}

// Whether a tensor map can move it, or parts of it.
bool is_mappable(const TileAccess& access);

// Whether a break_ or a continue_ leaves the instruction, or any of the block.
bool jumps_out(const Inst& inst);
bool jumps_out(const Block& block);

// Whether the instruction, or one inside it, takes the value.
bool uses(const Inst& inst, Value value);

// Those that take each value, by its id.
std::vector<Values> users_of(const Function& function);

// The input loads from which the operands of products are worked out with nothing but maps and moves.
std::set<Value> operand_loads(const Function& function, const Kernel& kernel);

// A swizzled row has 32 bytes, 64, or a multiple of 128.
inline bool suits_swizzle(u32 row_bytes) { return row_bytes == 32 || row_bytes == 64 || row_bytes % 128 == 0; }

// The depth that one instruction on fragments takes.
inline u32 slice_of(Elem operand) { return bits_of(operand) == 8 ? 2 * fragment_side : fragment_side; }

// Whether an operand of a product, where 0 is `a`, is transposed on its way to shared memory.
bool must_turn(const Inst& product, std::size_t side, const Form& form);

// Shared memory for some tiles of one type, which is swizzled or else padded.
class Stages {
public:
    Stages(Builder& out, const Machine& machine, Type type, u32 count, const char* label);

    [[nodiscard]] SharedTile at(Term stage) const;

private:
    Value array_;
    Type type_;
    u32 pitch_;
    bool is_swizzled_;
};

// A rewriter that can paste the kernel's functions on elements.
class ElementRewriter : public Rewriter {
protected:
    explicit ElementRewriter(const Kernel& kernel) : kernel_(kernel) {}

    // One element of a tile_map, from those of its operands.
    Value map_element(const Inst& map, const Values& operands);
    // Two elements of a tile_reduce or a tile_scan.
    Value join_elements(const Inst& join, Value first, Value second);

    // For the instructions of the kernel itself.
    virtual Value lower(const Inst& old) = 0;

    const Kernel& kernel_;

private:
    Value rewrite(const Inst& old) final;
    Value paste(u32 index, const Values& inputs);

    const Values* inputs_ = nullptr;
};

// The barrier for all units that compute.
void sync(Builder& out, const Form& form);

// What of a loop's body can be worked out for any of its turns, from anywhere in it.
class Lookahead {
public:
    Lookahead(const Inst& loop, const Kernel& kernel);

    [[nodiscard]] bool reaches(Value value) const { return !inside_.contains(value) || movable_.contains(value); }
    // Emits it again for that turn. `outer` gives what stands outside the loop.
    Value emit(Builder& out, Value value, Value turn, const std::function<Value(Value)>& outer) const;

private:
    const Inst& loop_;
    std::set<Value> inside_;
    std::set<Value> movable_;
};

}  // namespace cubex::detail::gen::tiling
