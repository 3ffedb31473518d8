// What a target lacks, written once, in cubex.
#pragma once
#include <cubex/ir/tree.hpp>
#include <vector>

namespace cubex::detail::gen {

// What a target asks the common polyfills for, as a set.
enum Need : u32 {
    always = 1U << 0,           // what no target has
    needs_math = 1U << 1,       // exp, sin and their kin, and in f64 their quick forms too
    needs_fast_math = 1U << 2,  // the quick forms in f32, as the accurate ones
    needs_rsqrt = 1U << 3,
    needs_wide_mul_hi = 1U << 4,
    needs_reverse_bits = 1U << 5,
    needs_bf16_packing = 1U << 6,
    needs_f16_packing = 1U << 7,
    needs_plane_match = 1U << 8,
    needs_atomic_add_f32 = 1U << 9,
    needs_atomic_add_f64 = 1U << 10,
    needs_atomic_min_max_f32 = 1U << 11,
    needs_atomic_min_max_f64 = 1U << 12,
    needs_byte_permute = 1U << 13,
    needs_byte_dot = 1U << 14,
    needs_f16_unpacking = 1U << 15,
    as_in_c = 1U << 16,         // where C's library is all that there is
    first_own_need = 1U << 17,  // from here on they are a target's, for its own polyfills
};

namespace polyfills {

struct Definition {
    Op op;
    Elem operand;  // the first
    Elem result;
    u32 needs;
    const Token* tokens;
};

using Definitions = std::vector<Definition>;

void define_integers(Definitions& all);
void define_bits(Definitions& all);
void define_conversions(Definitions& all);
void define_floats(Definitions& all);
void define_math(Definitions& all);
void define_planes(Definitions& all);
void define_atomics(Definitions& all);

}  // namespace polyfills
}  // namespace cubex::detail::gen
