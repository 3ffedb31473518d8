// Each pass takes a verified function and gives one that means the same. pipeline.cpp has their order.
#pragma once
#include <functional>

#include "ir/kernel.hpp"
#include "ir/target.hpp"

namespace cubex::detail::gen {

// Writes out each derivative of a kernel that has just been read. Throws UserError for what has none.
void expand_gradients(Kernel& kernel);

// Makes a kernel that has just been read a variant for calls in which these strides are 1.
void fix_strides(Kernel& kernel, const std::vector<Slot>& strides);

// Makes a kernel that has just been read a variant for calls whose tensors suit the tiles that it loads and stores.
void require_mappable_tensors(Kernel& kernel);

// Makes a kernel that has just been read take its cube counts from a buffer, which becomes its last parameter.
void count_indirectly(Kernel& kernel);

// Makes a gated kernel, which has no tiles, do nothing if its gate is closed.
void stop_at_gate(Kernel& kernel);

// Turns each in_bounds into a comparison, into true where it is unchecked, or into a comparison that reports.
Function resolve_bounds(const Function& function, u64 export_flags);

// Leaves no call and no return_.
Function inline_calls(const Function& function);

// Needs no calls. Writes out each unroll whose count is a constant; an inner one may need folding and another round.
Function unroll_loops(const Function& function);

// Works out what depends only on constants, and applies identities. Leaves no scalar cast to or from bool, and no gt or
// ge.
Function fold_constants(const Function& function);

// Replaces a read of a variable with the value that it must hold there.
Function forward_stores(const Function& function);

// Needs lowered accesses. Replaces each local array whose indices are all constants with variables, which with `clears`
// start as zero.
Function split_arrays(const Function& function, bool clears);

// Replaces a pure instruction with an equal one that is in scope.
Function share_values(const Function& function);

// The same, and likewise a load from a buffer that cannot change, with its bounds check.
Function share_loads(const Function& function, const Kernel& kernel);

// Needs shared values. Joins the loads, or the stores, that fill an aligned range of up to 16 bytes of a buffer, where
// they have one guard and nothing between them could tell.
Function merge_accesses(const Function& function, const Kernel& kernel, Op access);

// Needs scalars and shared values. Regroups the sums of derivatives (`sums_slopes`), so that less of them depends on a
// loop.
Function factor_sums(const Function& function);

// Needs the same. Such sums over a loop that are multiples of one another become one.
Function share_totals(const Function& function);

// Moves each wanted instruction, with what it needs, out of the loops in which it gives the same.
Function hoist_invariants(const Function& function, bool (*is_wanted)(const Inst&));

// Drops what nothing observes, and assumptions unless they are kept.
Function remove_dead_code(const Function& function, bool keep_assumptions);

// Replaces values with what range analysis knows them to be, which is how bounds checks go.
Function prove_ranges(const Function& function);

// Replaces the positions that the kernel and the target fix, and states the ranges of the rest.
Function fix_positions(const Function& function, const Kernel& kernel, const Target& target);

// Needs no calls. Throws UserError for a sync_cube that the whole cube is not known to reach, and likewise for
// what takes a whole plane.
void check_barriers(const Function& function, const Kernel& kernel, const Target& target);

// Needs no calls. Throws Unsupported for a loop in which a unit may spin until another of its cube goes on.
void check_waits(const Function& function, const Kernel& kernel);

// Gives each shared array of fixed size its offset, and adds a barrier where one takes over another's storage.
Function place_shared(const Function& function, const Kernel& kernel, const Target& target, u32& bytes);

// Places the shared arrays that are sized at launch after all the others, whose `bytes` it rounds up to suit them.
Function place_sized_arrays(const Function& function, u32& bytes);

// Needs flat control flow. Makes each copy_async a store: at once, or with `delays` as late as that may come.
Function lower_copies(const Function& function, bool delays);

// Turns print_ and fail into writes to the log, adding their messages to `messages`.
Function lower_messages(const Function& function, std::vector<Message>& messages);

// Leaves every atomic relaxed, with fences for its order, and on integers unless it is a float's add, sub, min or max.
Function lower_atomics(const Function& function);

// Needs lowered atomics. Leaves none on 16 bits: each exchanges the aligned word that holds them.
Function widen_atomics(const Function& function);

// Leaves every guard true, and every access one that a device has: an unsigned byte or short, a scalar of 32 or 64
// bits, or an aligned line of those of at most `widest_access` bytes. The index of a local array or a table counts its
// scalars.
Function lower_accesses(const Function& function, u32 widest_access);

// Leaves shuffles on u32 alone, matches on unsigned integers, and sums and products on unsigned integers of at least 32
// bits or on floats.
Function widen_plane_operands(const Function& function);

// Needs lowered accesses. Has the target's own conversions, which take two lanes, do each cast to fp8 or from e4m3.
Function pair_fp8_casts(const Function& function);

// What a target's arithmetic on two f16 also has.
struct Pairs {
    bool has_bf16;
    bool rounds_fma_once;
};

// Needs lowered accesses. Computes two lanes at once in those expressions over lines of halves that have no need of
// f32.
Function pack_halves(const Function& function, Pairs pairs);

// Needs lowered accesses. Leaves lines only as what is loaded, stored or balloted, with `line` and `extract`.
Function split_lines(const Function& function);

// Needs scalars and folding. Leaves no float narrower than f32: they are stored as bits and computed in f32.
Function widen_floats(const Function& function);

// Needs scalars. Inlines the function that `find` gives for an instruction, if any, and so on within that. All that
// stands in for a precise instruction is precise.
Function apply_polyfills(const Function& function, const std::function<const Function*(const Inst&)>& find);

// Needs polyfills applied. Leaves no value narrower than 32 bits.
Function widen_integers(const Function& function);

// Needs scalars. Joins a product that has one use, and is not precise, to the sum that uses it.
Function fuse_products(const Function& function);

// Needs polyfills applied. Replaces warp_mask and whole_plane with what structured control flow says of them.
Function track_active_units(const Function& function, const Kernel& kernel, const Target& target);

// Needs fixed positions. Leaves only those that the target has natively, and on a GPU no assume_uniform.
Function lower_positions(const Function& function, const Kernel& kernel, const Target& target);

}  // namespace cubex::detail::gen
