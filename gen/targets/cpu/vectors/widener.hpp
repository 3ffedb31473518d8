// What `vectorise` is made of. A value that steps evenly stays a scalar, the first lane's, and one that varies becomes
// a vector. Wherever a scalar has an effect or may fail, some lane is active.
#pragma once
#include <set>

#include "ir/builder.hpp"
#include "ir/kernel.hpp"
#include "targets/cpu/vectors/shapes.hpp"

namespace cubex::detail::gen::cpu {

class Widener : public Rewriter {
public:
    Widener(const Function& old, const Kernel& kernel, std::vector<std::string>& report)
        : kernel_(kernel),
          report_(report),
          shapes_(old),
          uses_(count_uses(old)),
          masks_(uses_.size()),
          is_zero_(uses_.size()) {}

private:
    // The lanes that are still in a loop where they part, and those that are still in this turn of it.
    struct Loop {
        Value staying = nullptr;
        Value turning = nullptr;
    };

    // One of two gathers whose places are likely to be neighbours.
    struct Neighbour {
        Value first = nullptr;  // of the second: the old load of the first
        Value pairs = nullptr;  // of the first: what it has loaded, and where
        const Block* block = nullptr;
    };

    static Type wide(Type type) { return {type.elem, most_lanes}; }

    // vectorise.cpp
    Value rewrite(const Inst& old) override;
    void rewrite_block(const Block& old) override;
    Inst* call(std::string_view name, Type result, Values args, Op op = Op::vector);
    Value splat(Value scalar) { return call("splat", wide(scalar->type), {scalar}); }
    Value ramp(Value first, i64 stride);
    Value vector(Value old);
    Value narrowed(Value condition);
    Value any(Value mask) { return call("any", Elem::boolean, {mask}); }
    void widen_loop(const Inst& old);
    void widen_from(const Block& old, std::size_t first, bool is_turn);
    void widen_branch(const Inst& old);
    void widen_turns(const Inst& old);
    void widen_jump(const Inst& old);
    Value widen_operation(const Inst& old);
    Value widen(const Inst& old);

    // accesses.cpp
    Value index_of(const Inst& address);
    Inst* access(std::string_view name, const Inst& address, Type moved, const Values& stored = {});
    void prefetch(const Inst& address);
    void find_neighbours(const Block& body);
    Value gather_neighbour(const Inst& old);
    Value widen_load(const Inst& old);
    void group_accesses(const Block& old, std::size_t first);
    void store_group(const Values& stores);
    void widen_store(const Inst& old);
    void take_earlier_terms(Inst& sum);
    Value widen_atomic(const Inst& old);
    Value by_lanes(const Inst& old);

    const Kernel& kernel_;
    std::vector<std::string>& report_;
    Shapes shapes_;
    std::vector<u32> uses_;
    Value mask_ = nullptr;       // the active lanes: a vector, or `true`. Null outside a loop of vectors
    Values masks_;               // of each variable, where it was declared
    std::vector<bool> is_zero_;  // whether each has just been cleared
    bool is_guarded_ = false;    // by a bounds check
    bool is_nested_ = false;     // in a loop within that of the vectors
    Loop loop_;
    std::set<std::pair<Value, Value>> prefetched_;  // buffers and indices
    // Accesses to neighbouring fields, in the order of memory, by the one at which they all happen. The others have
    // none.
    std::map<Value, Values> groups_;
    std::map<Value, Neighbour> neighbours_;
};

}  // namespace cubex::detail::gen::cpu
