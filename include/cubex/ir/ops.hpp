// The table of operations.
#pragma once
#include <cubex/ir/elements.hpp>

namespace cubex::detail {

// A row is: name, number of operands (-1 if it varies), type rule, effect, group, and how the language spells it.
// A `function` row becomes a function of `cubex::lang` with no further code, and the comment above it is its entry in
// the reference. The order of the rows means nothing.
// clang-format off
#define CUBEX_DETAIL_OPS(X) \
    /* Arithmetic, lane by lane. */ \
    X(add, 2, numeric, pure, polynomial, other) \
    X(sub, 2, numeric, pure, polynomial, other) \
    X(mul, 2, numeric, pure, polynomial, other) \
    X(div, 2, numeric, pure, none, other) \
    X(rem, 2, numeric, pure, none, other) \
    X(neg, 1, numeric, pure, none, other) \
    X(bit_and, 2, bitwise, pure, none, other) \
    X(bit_or, 2, bitwise, pure, none, other) \
    X(bit_xor, 2, bitwise, pure, none, other) \
    X(bit_not, 1, integer, pure, none, other) \
    X(logical_not, 1, logical, pure, none, other) \
    X(shl, 2, shift, pure, none, other) \
    X(shr, 2, shift, pure, none, other) \
    X(eq, 2, equality, pure, comparison, other) \
    X(ne, 2, equality, pure, comparison, other) \
    X(lt, 2, ordering, pure, comparison, other) \
    X(le, 2, ordering, pure, comparison, other) \
    X(gt, 2, ordering, pure, comparison, other) \
    X(ge, 2, ordering, pure, comparison, other) \
    /** `select(condition, a, b)` is `a` where the condition holds, and otherwise `b`. Both are evaluated. */ \
    X(select, 3, choice, pure, none, function) \
    /** The absolute value. */ \
    X(abs, 1, numeric, pure, none, function) \
    /** -1, 0 or 1, as a number is negative, zero or positive. */ \
    X(sign, 1, numeric, pure, none, function) \
    /** `copysign(x, y)` has the magnitude of `x` and the sign of `y`. */ \
    X(copysign, 2, floating, pure, none, function) \
    /** The lesser of two numbers. A NaN is ignored, unless both are NaN. */ \
    X(min, 2, numeric, pure, none, function) \
    /** The greater of two numbers. A NaN is ignored, unless both are NaN. */ \
    X(max, 2, numeric, pure, none, function) \
    /** `clamp(x, low, high)` limits `x` to that range. A NaN stays NaN. */ \
    X(clamp, 3, numeric, pure, none, function) \
    /** `fma(a, b, c)` is `a * b + c`, a fused multiply-add. Only inside `precise` is it sure to be rounded once. */ \
    X(fma, 3, numeric, pure, none, function) \
    /** `mod_floor(a, b)` is the remainder of floored division, which has the sign of `b`. */ \
    X(mod_floor, 2, numeric, pure, none, function) \
    /** `div_ceil(a, b)` is integer division that rounds up, with no overflow on the way. */ \
    X(div_ceil, 2, integer, pure, none, function) \
    /** `is_multiple_of(x, n)` is whether `n` divides the integer `x`. Only 0 is a multiple of 0. */ \
    X(is_multiple_of, 2, integer_test, pure, none, function) \
    /** The upper half of the double-width product of two integers. */ \
    X(mul_hi, 2, integer, pure, none, function) \
    /** The sum of two integers, which stops at the limits of their type instead of wrapping. */ \
    X(saturating_add, 2, integer, pure, none, function) \
    /** The difference of two integers, which stops at the limits of their type instead of wrapping. */ \
    X(saturating_sub, 2, integer, pure, none, function) \
    /** The number of bits that are set in an integer (popcount), as a `u32`. */ \
    X(count_ones, 1, bit_count, pure, none, function) \
    /** An integer with its bits in reverse order. */ \
    X(reverse_bits, 1, integer, pure, none, function) \
    /** The number of zeros above the highest set bit (clz), as a `u32`. For 0 it is the width of the type. */ \
    X(leading_zeros, 1, bit_count, pure, none, function) \
    /** The number of zeros below the lowest set bit (ctz), as a `u32`. For 0 it is the width of the type. */ \
    X(trailing_zeros, 1, bit_count, pure, none, function) \
    /** The position of the lowest set bit, counted from 1 (ffs), as a `u32`. For 0 it is 0. */ \
    X(find_first_set, 1, bit_count, pure, none, function) \
    X(permute_bytes, 3, integer, pure, none, other) \
    X(dot_i8, 3, special, pure, byte_dot, other)  /* of the bytes of two u32s, added to a third */ \
    X(dot_u8, 3, special, pure, byte_dot, other) \
    X(dot_i8_u8, 3, special, pure, byte_dot, other) \
    /** The exponential: e to the power of a float. */ \
    X(exp, 1, floating, pure, routine, function) \
    /** 2 to the power of a float. */ \
    X(exp2, 1, floating, pure, routine, function) \
    /** `exp(x) - 1`, which stays accurate where `x` is near 0. */ \
    X(expm1, 1, floating, pure, routine, function) \
    /** The natural logarithm. */ \
    X(log, 1, floating, pure, routine, function) \
    /** The logarithm to base 2. */ \
    X(log2, 1, floating, pure, routine, function) \
    /** The logarithm to base 10. */ \
    X(log10, 1, floating, pure, routine, function) \
    /** `log(1 + x)`, which stays accurate where `x` is near 0. */ \
    X(log1p, 1, floating, pure, routine, function) \
    /** `pow(x, y)` is `x` to the power of `y`, where both are floats. */ \
    X(pow, 2, floating, pure, routine, function) \
    /** `powi(x, n)` is the float `x` to the power of the `i32` `n`. */ \
    X(powi, 2, int_power, pure, none, function) \
    /** The square root. */ \
    X(sqrt, 1, floating, pure, none, function) \
    /** The reciprocal square root, `1 / sqrt(x)`. */ \
    X(rsqrt, 1, floating, pure, none, function) \
    /** The reciprocal, `1 / x`. */ \
    X(recip, 1, floating, pure, none, function) \
    /** The error function. */ \
    X(erf, 1, floating, pure, routine, function) \
    /** The complementary error function, `1 - erf(x)`, which stays accurate for large `x`. */ \
    X(erfc, 1, floating, pure, routine, function) \
    /** The sine of an angle in radians. */ \
    X(sin, 1, floating, pure, routine, function) \
    /** The cosine of an angle in radians. */ \
    X(cos, 1, floating, pure, routine, function) \
    /** The tangent of an angle in radians. */ \
    X(tan, 1, floating, pure, routine, function) \
    /** The inverse sine, in radians. */ \
    X(asin, 1, floating, pure, routine, function) \
    /** The inverse cosine, in radians. */ \
    X(acos, 1, floating, pure, routine, function) \
    /** The inverse tangent, in radians. */ \
    X(atan, 1, floating, pure, routine, function) \
    /** `atan2(y, x)` is the angle of the point (x, y), in radians from -pi to pi. */ \
    X(atan2, 2, floating, pure, routine, function) \
    /** The hyperbolic sine. */ \
    X(sinh, 1, floating, pure, routine, function) \
    /** The hyperbolic cosine. */ \
    X(cosh, 1, floating, pure, routine, function) \
    /** The hyperbolic tangent. */ \
    X(tanh, 1, floating, pure, routine, function) \
    /** The inverse hyperbolic sine. */ \
    X(asinh, 1, floating, pure, routine, function) \
    /** The inverse hyperbolic cosine. */ \
    X(acosh, 1, floating, pure, routine, function) \
    /** The inverse hyperbolic tangent. */ \
    X(atanh, 1, floating, pure, routine, function) \
    /** `hypot(x, y)` is `sqrt(x * x + y * y)`, with no overflow on the way. */ \
    X(hypot, 2, floating, pure, routine, function) \
    /** `rhypot(x, y)` is `1 / hypot(x, y)`. */ \
    X(rhypot, 2, floating, pure, routine, function) \
    /** Converts an angle from radians to degrees. */ \
    X(to_degrees, 1, floating, pure, none, function) \
    /** Converts an angle from degrees to radians. */ \
    X(to_radians, 1, floating, pure, none, function) \
    /** Rounds a float to the nearest whole number. Halves go to the even neighbour. */ \
    X(round, 1, floating, pure, none, function) \
    /** Rounds a float down to a whole number. */ \
    X(floor, 1, floating, pure, none, function) \
    /** Rounds a float up to a whole number. */ \
    X(ceil, 1, floating, pure, none, function) \
    /** Rounds a float towards zero, to a whole number. */ \
    X(trunc, 1, floating, pure, none, function) \
    /** Whether a float is NaN. */ \
    X(is_nan, 1, float_test, pure, none, function) \
    /** Whether a float is positive or negative infinity. */ \
    X(is_inf, 1, float_test, pure, none, function) \
    X(fast_div, 2, floating, pure, fast, other) \
    X(fast_recip, 1, floating, pure, fast, other) \
    X(fast_sqrt, 1, floating, pure, fast, other) \
    X(fast_rsqrt, 1, floating, pure, fast, other) \
    X(fast_exp, 1, floating, pure, fast, other) \
    X(fast_exp2, 1, floating, pure, fast, other) \
    X(fast_log, 1, floating, pure, fast, other) \
    X(fast_log2, 1, floating, pure, fast, other) \
    X(fast_pow, 2, floating, pure, fast, other) \
    X(fast_sin, 1, floating, pure, fast, other) \
    X(fast_cos, 1, floating, pure, fast, other) \
    X(fast_tanh, 1, floating, pure, fast, other) \
    /** Gives its operand, and promises that it is the same in every unit of the cube, so that a barrier may lie \
        under a condition on it. */ \
    X(assume_uniform, 1, any, pure, none, function) \
    /* Planes. */ \
    X(plane_elect, 0, special, together, vote, other) \
    /** A warp ballot: a `Line<u32, 4>` with a bit set for each active unit of the plane whose condition holds. */ \
    X(plane_ballot, 1, ballot, together, vote, function) \
    /** A ballot of the active units of the plane whose integer equals this unit's (match any). A narrower type is \
        quicker. */ \
    X(plane_match, 1, match, together, vote, function) \
    /** Whether a condition holds in every active unit of the plane (a warp vote). */ \
    X(plane_all, 1, logical, together, vote, function) \
    /** Whether a condition holds in any active unit of the plane (a warp vote). */ \
    X(plane_any, 1, logical, together, vote, function) \
    /** The sum over the active units of the plane (a warp or subgroup reduction). Each of them gets it. */ \
    X(plane_sum, 1, numeric, together, reduction, function) \
    /** The product over the active units of the plane. Each of them gets it. */ \
    X(plane_prod, 1, numeric, together, reduction, function) \
    /** The least value among the active units of the plane, ignoring NaN. Each of them gets it. */ \
    X(plane_min, 1, numeric, together, reduction, function) \
    /** The greatest value among the active units of the plane, ignoring NaN. Each of them gets it. */ \
    X(plane_max, 1, numeric, together, reduction, function) \
    /** The prefix sum over the active units of the plane, up to and including this one (a warp scan). */ \
    X(plane_inclusive_sum, 1, numeric, together, scan, function) \
    /** The prefix sum over the active units of the plane before this one. The first gets 0. */ \
    X(plane_exclusive_sum, 1, numeric, together, scan, function) \
    /** The prefix product over the active units of the plane, up to and including this one. */ \
    X(plane_inclusive_prod, 1, numeric, together, scan, function) \
    /** The prefix product over the active units of the plane before this one. The first gets 1. */ \
    X(plane_exclusive_prod, 1, numeric, together, scan, function) \
    /** Gives every active unit of the plane the value of the lowest active one. */ \
    X(plane_broadcast_first, 1, any, together, shuffle, function) \
    /** `plane_broadcast(x, unit)` gives every active unit the `x` of that one unit of the plane. */ \
    X(plane_broadcast, 2, shuffle, together, shuffle, function) \
    /** `plane_shuffle(x, unit)` is the `x` of that unit of the plane (a warp shuffle). If that unit is inactive \
        or past the edge, it is this unit's own. */ \
    X(plane_shuffle, 2, shuffle, together, shuffle, function) \
    /** `plane_shuffle_xor(x, mask)` is the `x` of unit `unit_pos_plane ^ mask` (a butterfly shuffle). If that \
        unit is inactive or past the edge, it is this unit's own. */ \
    X(plane_shuffle_xor, 2, shuffle, together, shuffle, function) \
    /** `plane_shuffle_up(x, delta)` is the `x` of unit `unit_pos_plane - delta`. If that unit is inactive or past \
        the edge, it is this unit's own. */ \
    X(plane_shuffle_up, 2, shuffle, together, shuffle, function) \
    /** `plane_shuffle_down(x, delta)` is the `x` of unit `unit_pos_plane + delta`. If that unit is inactive or \
        past the edge, it is this unit's own. */ \
    X(plane_shuffle_down, 2, shuffle, together, shuffle, function) \
    X(sync_plane, 0, special, writes, barrier, other) \
    X(sync_cube, 0, special, writes, barrier, other) \
    /* Atomics take a place, and their number is an Order. */ \
    X(atomic_load, 1, atomic, writes, atomic_move, other) \
    X(atomic_store, 2, atomic, writes, atomic_move, other) \
    X(atomic_exchange, 2, atomic, writes, atomic_move, other) \
    X(atomic_compare_exchange, 3, atomic, writes, atomic_move, other) \
    X(atomic_add, 2, atomic, writes, atomic_update, other) \
    X(atomic_sub, 2, atomic, writes, atomic_update, other) \
    X(atomic_min, 2, atomic, writes, atomic_update, other) \
    X(atomic_max, 2, atomic, writes, atomic_update, other) \
    X(atomic_and, 2, atomic_bits, writes, atomic_update, other) \
    X(atomic_or, 2, atomic_bits, writes, atomic_update, other) \
    X(atomic_xor, 2, atomic_bits, writes, atomic_update, other) \
    X(fence, 0, special, writes, fence, other) \
    X(fence_cube, 0, special, writes, fence, other) \
    /* Matrices. gen/ir/matrices.hpp gives their operands in the value IR. */ \
    X(shared_tile, 8, special, pure, shared_tile, other) \
    X(copy_async, 2, special, writes, shared_tile, other) \
    X(commit_copies, 0, special, writes, shared_tile, other) \
    X(wait_copies, 0, special, writes, shared_tile, other) \
    X(set_fragment, -1, special, writes, shared_tile, other) \
    X(fragment, 0, special, declares, fragment, other) \
    X(fragment_length, 1, special, pure, fragment, other) \
    X(fill_fragment, 2, special, writes, fragment, other) \
    X(load_fragment, 2, special, writes, fragment, other) \
    X(store_fragment, -1, special, writes, fragment, other) \
    X(cast_fragment, 2, special, writes, fragment, other) \
    X(multiply_add, 3, special, writes, fragment, other) \
    /* Hopper's own. */ \
    X(multiply_add_async, 3, special, writes, warpgroup, other) \
    X(wait_products, 0, special, writes, warpgroup, other) \
    X(set_registers, 0, special, writes, warpgroup, other) \
    X(sync_units, 1, special, writes, warpgroup, other) \
    X(arrive_units, 1, special, writes, warpgroup, other) \
    X(init_barrier, 2, special, writes, phase, other) \
    X(arrive, 2, special, writes, phase, other) \
    X(wait_phases, 2, special, writes, phase, other) \
    X(deliver, 2, special, writes, phase, other) \
    X(load_tile_async, -1, special, writes, transfer, other) \
    X(store_tile_async, -1, special, writes, transfer, other) \
    X(wait_stores, 0, special, writes, transfer, other) \
    /* Tiles. gen/ir/tiles.hpp gives their operands in the value IR, which alone has those after tile_store. */ \
    X(tile_index, 0, special, pure, tile, other) \
    X(tile_map, -1, special, pure, tile, other) \
    X(tile_slice, 3, special, pure, tile, other) \
    X(tile_stack, 2, special, pure, tile, other) \
    X(tile_reduce, -1, special, pure, tile, other) \
    X(tile_scan, -1, special, pure, tile, other) \
    X(tile_item, 1, special, pure, tile, other) \
    X(tile_dot, 2, special, pure, tile, other) \
    X(tile_load, -1, special, reads, tile, other) \
    X(tile_store, -1, special, writes, tile, other) \
    X(tile_transpose, 1, special, pure, tile, other) \
    X(tile_accumulate, 3, special, writes, tile, other) \
    X(tile_view, 1, special, reads, tile, other) \
    X(tile_put, 2, special, writes, tile, other) \
    X(tile_copy, 2, special, writes, tile, other) \
    X(take_stage, 3, special, writes, none, other) \
    X(release_stage, 2, special, writes, none, other) \
    X(grid, -1, special, writes, none, other) \
    X(multiply_arrays, 3, special, writes, none, other) \
    /* Positions. The number of the first five is an axis, or `all_axes`. */ \
    X(unit_pos, 0, special, pure, position, other) \
    X(cube_pos, 0, special, pure, position, other) \
    X(cube_dim, 0, special, pure, position, other) \
    X(cube_count, 0, special, pure, position, other) \
    X(absolute_pos, 0, special, pure, position, other) \
    X(plane_dim, 0, special, pure, position, other) \
    X(plane_pos, 0, special, pure, position, other) \
    X(plane_count, 0, special, pure, position, other) \
    X(unit_pos_plane, 0, special, pure, position, other) \
    X(device_cores, 0, special, pure, position, other) \
    /* Structure, in trees and in the value IR. gen/ir/function.hpp gives their operands there. */ \
    X(constant, 0, special, pure, none, other) \
    X(cast, 1, special, pure, none, other) \
    X(bit_cast, 1, special, pure, none, other) \
    X(line, -1, special, pure, none, other) \
    X(var, 0, special, declares, none, other) \
    X(local, 1, special, declares, none, other) \
    X(shared, 1, special, declares, none, other) \
    X(table, -1, special, declares, none, other) \
    X(shared_of, 2, special, pure, none, other) \
    X(max_planes, 0, special, pure, none, other) \
    X(if_, 1, special, writes, none, other) \
    X(for_, 1, special, writes, none, other) \
    X(unroll, 1, special, writes, none, other) \
    X(loop, 0, special, writes, none, other) \
    X(call, 0, special, writes, none, other) \
    X(break_, 0, special, jumps, none, other) \
    X(continue_, 0, special, jumps, none, other) \
    X(return_, 0, special, jumps, none, other) \
    X(terminate_, 0, special, jumps, none, other) \
    X(print_, -1, special, writes, none, other) \
    X(when, 1, special, writes, none, other) \
    X(expects, -1, special, writes, none, other) \
    X(extent, 1, special, writes, none, other) \
    X(scratch, 1, special, writes, none, other) \
    X(launch, -1, special, writes, none, other) \
    X(break_unless, -1, special, writes, none, other) \
    X(device_shared_bytes, 0, special, pure, none, other) \
    /* In the value IR alone. */ \
    X(input, 0, special, declares, none, other) \
    X(argument, 0, special, pure, none, other) \
    X(buffer, -1, special, pure, none, other) \
    X(length_of, 1, special, pure, none, other) \
    X(take_shared, 1, special, writes, none, other) \
    X(address, 3, special, pure, none, other) \
    X(in_bounds, 2, special, pure, none, other) \
    X(load, 1, special, reads, none, other) \
    X(store, 2, special, writes, none, other) \
    X(extract, 1, special, pure, none, other) \
    X(rounded, 1, any, pure, none, other) \
    X(assume, 1, special, writes, none, other) \
    X(fail, -1, special, writes, none, other) \
    /* What targets do natively, for passes and polyfills. The first five are undefined at the edges. */ \
    X(native_div, 2, integer, pure, partial, other) \
    X(native_rem, 2, integer, pure, partial, other) \
    X(native_shl, 2, integer, pure, partial, other) \
    X(native_shr, 2, integer, pure, partial, other) \
    X(native_cast, 1, special, pure, none, other)    /* a float that is in range to an integer */ \
    X(native_cube_pos, 0, special, pure, none, other) \
    X(highest_bit, 1, bit_count, pure, none, other)  /* of a u32; all ones for 0 */ \
    X(pack_f16, 2, special, pure, none, other)       /* two f32 rounded into the halves of a u32 */ \
    X(pack_bf16, 2, special, pure, none, other) \
    X(native_pack_f16, 2, special, pure, none, other) /* the same as pack_f16, and never polyfilled */ \
    X(unpack_f16, 1, special, pure, none, other)     /* the low half of a u32 */ \
    X(pack_e4m3, 1, special, pure, none, other) \
    X(pack_e5m2, 1, special, pure, none, other) \
    X(unpack_e4m3, 1, special, pure, none, other) \
    X(pack_fp8_pair, -1, special, pure, none, other)   /* two f32, or a u32 of two f16, as the Elem that is the number */ \
    X(unpack_e4m3_pair, 1, special, pure, none, other) /* the two low bytes of a u32, as two f16 */ \
    X(round_to_odd, 1, special, pure, none, other)   /* to an f32 that can be narrowed again with no double rounding */ \
    X(narrow_erf, 1, floating, pure, none, other)    /* in f32, but only as accurate as an f16 needs */ \
    X(exact_fma, 3, floating, pure, none, other)     /* rounded once, by a device whose own fma may not be */ \
    X(pairwise, -1, special, pure, none, other)      /* on both halves of u32s; the number is an Op and an Elem */ \
    X(whole_plane, 0, special, together, none, other) /* known, when generated, to hold: all units are active */ \
    X(native_shuffle, 2, special, together, none, other)  /* the number is the Op of a shuffle */ \
    X(warp_mask, 0, special, together, none, other)  /* the active units; the rest take it as their last operand */ \
    X(warp_ballot, 2, special, together, masked, other) \
    X(warp_agree, 2, special, together, masked, other)  /* the units that agree in the one bit that is the number, or for 0 in all */ \
    X(warp_shuffle, 3, special, together, masked, other) \
    X(warp_reduce, 2, special, together, masked, other)     /* the number is the Op of a reduction */ \
    X(warp_sync, 1, special, writes, masked, other) \
    X(combine_planes, 3, special, writes, none, other)    /* of an array, its units and a neutral; likewise numbered */ \
    X(greatest, 2, special, reads, none, other) /* of an array and its length */ \
    X(vector, -1, special, pure, none, other) /* calls the function of the CPU's prelude that is its text */ \
    X(vector_load, -1, special, reads, none, other) \
    X(vector_store, -1, special, writes, none, other) \
    X(assembly, -1, special, writes, none, other)         /* PTX, numbered as an Assembly */ \
    X(pointer, 1, special, pure, none, other)             /* of a buffer or a tensor map as a u64, or of a shared array as a u32 */ \
    X(asynchronously, 0, special, writes, none, other)    /* for the simulator: the accesses that follow are of this Async */ \
    /* In trees alone. */ \
    CUBEX_DETAIL_SYNTAX(X, poison) CUBEX_DETAIL_SYNTAX(X, literal) CUBEX_DETAIL_SYNTAX(X, data) CUBEX_DETAIL_SYNTAX(X, param) \
    CUBEX_DETAIL_SYNTAX(X, bound) CUBEX_DETAIL_SYNTAX(X, kernel) CUBEX_DETAIL_SYNTAX(X, steps) CUBEX_DETAIL_SYNTAX(X, variants) \
    CUBEX_DETAIL_SYNTAX(X, block) CUBEX_DETAIL_SYNTAX(X, let) CUBEX_DETAIL_SYNTAX(X, ref) CUBEX_DETAIL_SYNTAX(X, assign) \
    CUBEX_DETAIL_SYNTAX(X, update) CUBEX_DETAIL_SYNTAX(X, index) CUBEX_DETAIL_SYNTAX(X, element) CUBEX_DETAIL_SYNTAX(X, member) \
    CUBEX_DETAIL_SYNTAX(X, make) CUBEX_DETAIL_SYNTAX(X, slice) CUBEX_DETAIL_SYNTAX(X, view) CUBEX_DETAIL_SYNTAX(X, storage) \
    CUBEX_DETAIL_SYNTAX(X, len) CUBEX_DETAIL_SYNTAX(X, lines) CUBEX_DETAIL_SYNTAX(X, shape) CUBEX_DETAIL_SYNTAX(X, stride) \
    CUBEX_DETAIL_SYNTAX(X, coordinate) CUBEX_DETAIL_SYNTAX(X, is_present) CUBEX_DETAIL_SYNTAX(X, and_then) CUBEX_DETAIL_SYNTAX(X, or_else) \
    CUBEX_DETAIL_SYNTAX(X, switch_) CUBEX_DETAIL_SYNTAX(X, case_) CUBEX_DETAIL_SYNTAX(X, while_) CUBEX_DETAIL_SYNTAX(X, range) \
    CUBEX_DETAIL_SYNTAX(X, over) CUBEX_DETAIL_SYNTAX(X, over_cubes) CUBEX_DETAIL_SYNTAX(X, precise) CUBEX_DETAIL_SYNTAX(X, assert_) \
    CUBEX_DETAIL_SYNTAX(X, cube_pos_cluster) CUBEX_DETAIL_SYNTAX(X, cluster_dim) CUBEX_DETAIL_SYNTAX(X, tile_of) \
    CUBEX_DETAIL_SYNTAX(X, transposed) CUBEX_DETAIL_SYNTAX(X, fragment_row) CUBEX_DETAIL_SYNTAX(X, fragment_column) \
    CUBEX_DETAIL_SYNTAX(X, phase_barriers) CUBEX_DETAIL_SYNTAX(X, as_tensor) CUBEX_DETAIL_SYNTAX(X, is_aligned) \
    CUBEX_DETAIL_SYNTAX(X, name) CUBEX_DETAIL_SYNTAX(X, define) CUBEX_DETAIL_SYNTAX(X, called) CUBEX_DETAIL_SYNTAX(X, swizzle) \
    CUBEX_DETAIL_SYNTAX(X, cached) CUBEX_DETAIL_SYNTAX(X, at_launch) CUBEX_DETAIL_SYNTAX(X, chosen) CUBEX_DETAIL_SYNTAX(X, list_len) \
    CUBEX_DETAIL_SYNTAX(X, tile_element) CUBEX_DETAIL_SYNTAX(X, tile_broadcast) CUBEX_DETAIL_SYNTAX(X, scheduled) \
    /* Gradients. ir/gradients.hpp gives their operands in trees, and gen/ir/gradients.hpp in the value IR. */ \
    CUBEX_DETAIL_SYNTAX(X, derive) CUBEX_DETAIL_SYNTAX(X, seed) \
    X(stop_gradient, 1, special, pure, none, other) \
    X(accumulating, 2, special, pure, none, other) \
    X(invoke, -1, special, writes, none, other) \
    X(result_of, 1, special, pure, none, other) \
    X(results, -1, special, writes, none, other)

#define CUBEX_DETAIL_SYNTAX(X, name) X(name, -1, special, syntax, none, other)
// clang-format on

enum class Op : u16 {
#define CUBEX_ROW(name, arity, rule, effect, group, spelling) name,
    CUBEX_DETAIL_OPS(CUBEX_ROW)
#undef CUBEX_ROW
};

// Nothing may ask for a range of rows: ask is_among. `<` stays, for the keys of maps.
bool operator<=(Op, Op) = delete;
bool operator>(Op, Op) = delete;
bool operator>=(Op, Op) = delete;

// Unless a rule says otherwise, the operands meet in one type, which is also the result's.
enum class Rule : u8 {
    numeric,
    integer,
    floating,
    bitwise,       // integers or bool
    logical,       // bool
    any,           // structs and fp8 too
    equality,      // numbers or bool, giving bool
    ordering,      // numbers, giving bool
    float_test,    // floats, giving bool
    integer_test,  // integers, giving bool
    bit_count,     // integers, giving u32
    shift,         // an integer, and a count of any integer type
    int_power,     // a float, and an i32
    shuffle,       // anything, and one u32
    choice,        // a bool, and two of anything
    ballot,        // one bool, giving Line<u32, 4>
    match,         // one integer, giving Line<u32, 4>
    atomic,        // scalars of at least 16 bits
    atomic_bits,   // the integers among them
    special,       // it has a rule of its own
};

enum class Effect : u8 {
    pure,
    declares,  // each one is a different thing
    reads,     // memory that may change
    together,  // depends on which units are active
    writes,    // or must run for another reason
    jumps,
    syntax,
};

// Operations that passes and targets treat alike.
enum class OpGroup : u8 {
    none,
    polynomial,  // which wrap around in integers, and are rounded once in floats
    comparison,
    routine,  // which take many instructions
    fast,
    byte_dot,
    vote,
    reduction,
    scan,
    shuffle,
    barrier,
    atomic_move,
    atomic_update,
    fence,
    tile,
    shared_tile,
    fragment,
    warpgroup,  // of several whole planes together
    phase,      // at a phase barrier
    transfer,   // of a shared tile, by a tensor map
    position,
    partial,  // undefined for some second operands
    masked,   // which take the active units as their last operand
};

struct OpInfo {
    const char* name;
    int arity;
    Rule rule;
    Effect effect;
    OpGroup group;
};

inline constexpr OpInfo op_table[] = {
#define CUBEX_ROW(name, arity, rule, effect, group, spelling) \
    {#name, arity, Rule::rule, Effect::effect, OpGroup::group},
    CUBEX_DETAIL_OPS(CUBEX_ROW)
#undef CUBEX_ROW
};

constexpr const OpInfo& info(Op op) { return op_table[static_cast<int>(op)]; }

constexpr bool is_among(Op op, Op one) { return op == one; }
constexpr bool is_among(Op op, OpGroup group) { return info(op).group == group; }
template <class... OpsAndGroups> constexpr bool is_among(Op op, OpsAndGroups... all) {
    return (is_among(op, all) || ...);
}

constexpr bool is_atomic(Op op) { return is_among(op, OpGroup::atomic_move, OpGroup::atomic_update); }
constexpr bool is_atomic_or_fence(Op op) { return is_atomic(op) || is_among(op, OpGroup::fence); }
constexpr bool is_asynchronous(Op op) { return is_among(op, OpGroup::warpgroup, OpGroup::phase, OpGroup::transfer); }
constexpr bool is_at_barrier(Op op) { return is_among(op, OpGroup::phase); }

constexpr bool gives_bool(Rule rule) {
    return rule == Rule::equality || rule == Rule::ordering || rule == Rule::float_test || rule == Rule::integer_test;
}

// How a reduction, a scan or an atomic update joins two values.
constexpr Op join_of(Op op) {
    if (is_among(op, Op::plane_min, Op::atomic_min)) return Op::min;
    if (is_among(op, Op::plane_max, Op::atomic_max)) return Op::max;
    if (is_among(op, Op::plane_prod, Op::plane_inclusive_prod, Op::plane_exclusive_prod)) return Op::mul;
    switch (op) {
        case Op::atomic_sub: return Op::sub;
        case Op::atomic_and: return Op::bit_and;
        case Op::atomic_or: return Op::bit_or;
        case Op::atomic_xor: return Op::bit_xor;
        default: return Op::add;
    }
}

}  // namespace cubex::detail
