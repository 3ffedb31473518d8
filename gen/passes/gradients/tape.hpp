// What the forward sweep leaves for the reverse one, from inside branches and loops.
//
// The reverse sweep works out again whatever it can. So a loop leaves only what its turns read from variables that
// change. Everything gets a tape, and remove_dead_code drops those that nothing reads.
#pragma once
#include <optional>

#include "ir/builder.hpp"

namespace cubex::detail::gen::gradients {

// Of a for_ or a loop, if any is known.
std::optional<u64> most_turns(const Inst& loop);

// One turn of each loop around a place.
struct Turns {
    Value index = nullptr;            // a u32 that counts them all; null outside any loop
    u64 count = 1;                    // of all such, at most
    const Inst* loop = nullptr;       // the innermost
    const Inst* unbounded = nullptr;  // one that has no limit

    [[nodiscard]] Turns within(Builder& out, const Inst& inner, Value turn) const;
};

// A variable, or a local array with a place for each turn. One that cannot exist is declared all the same.
Value declare_tape(Builder& out, Type type, const Turns& turns);
Value place_on_tape(Builder& out, Value tape, Type type, const Turns& turns);

inline bool is_tape_of_tiles(const Inst& inst) { return inst.op == Op::local && inst.type.is_tile(); }

// Needs dead code removed. Throws UserError for a tape that cannot exist, or for too many bytes of them.
void check_tapes(const Function& function);

}  // namespace cubex::detail::gen::gradients
