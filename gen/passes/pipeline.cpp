#include "passes/pipeline.hpp"

#include "ir/errors.hpp"
#include "ir/matrices.hpp"
#include "ir/text.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

void simplify(Run& run) {
    CUBEX_PASS(forward_stores);
    tidy(run);
    CUBEX_PASS(prove_ranges);
    tidy(run);
}

void require_constant_sizes(const Function& function) {
    walk(function.body, [](const Inst& inst) {
        if (inst.op == Op::unroll) throw UserError("the range of unroll must be a constant: use for_", inst.source);
        if ((inst.op == Op::local || inst.op == Op::shared) && !inst.args[0]->is_constant() &&
            !is_sized_at_launch(inst)) {
            throw UserError("the length of an array must be a constant", inst.source);
        }
    });
}

// The compilers that come after take minutes over more.
void require_modest_size(const Function& function) {
    std::size_t size = 0;
    walk(function.body, [&](const Inst& inst) {
        size += is_long_function(inst.op, inst.type.elem)
                    ? long_function_size * static_cast<std::size_t>(inst.type.lanes)
                    : 1;
        if (size <= max_instructions) return;
        throw UserError(concat("unrolled, it has more than ",
                               max_instructions,
                               " instructions, where a function such as sin counts as ",
                               long_function_size,
                               ": use for_"),
                        inst.source);
    });
}

// Leaves no call and no unroll.
void flatten_control(Run& run) {
    unroll_and_simplify(run);
    require_constant_sizes(run.function());
}

// Finds the mistakes that are such on any target.
void flatten_kernel(Run& run, const Kernel& kernel, const Target& target) {
    CUBEX_PASS(resolve_bounds, kernel.flags);
    CUBEX_PASS(inline_calls);
    CUBEX_PASS(fix_positions, kernel, target);
    flatten_control(run);
    require_modest_size(run.function());
    check_barriers(run.function(), kernel, target);
}

void combine_accesses(Run& run, const Kernel& kernel, const Target& target) {
    CUBEX_PASS(share_loads, kernel);
    if (target.widest_access < 16) return;
    CUBEX_PASS(merge_accesses, kernel, Op::load);
    CUBEX_PASS(merge_accesses, kernel, Op::store);
}

void lower_lines(Run& run, u32 widest_access) {
    CUBEX_PASS(lower_accesses, widest_access);
    CUBEX_PASS(widen_plane_operands);
    tidy(run);
}

void make_scalar(Run& run) {
    CUBEX_PASS(split_lines);
    tidy(run);
}

// A polyfill has passed through what its caller has, so that it can be pasted in.
const Function* prepared(const Function* polyfill) {
    static std::map<const Function*, Function> ready;
    if (polyfill == nullptr) return nullptr;
    if (!ready.contains(polyfill)) {
        Run run(*polyfill, nullptr);
        CUBEX_PASS(resolve_bounds, 0);
        CUBEX_PASS(inline_calls);
        flatten_control(run);
        lower_lines(run, 16);
        make_scalar(run);
        ready[polyfill] = run.finish();
    }
    return &ready[polyfill];
}

void make_floats_wide(Run& run) {
    make_scalar(run);
    CUBEX_PASS(widen_floats);
    tidy(run);
}

void regroup_sums(Run& run) {
    simplify(run);
    CUBEX_PASS(share_totals);
    CUBEX_PASS(factor_sums);
    CUBEX_PASS(hoist_invariants, is_free_sum);
    tidy(run);
}

// Leaves only the operations and the types that the target has.
void lower_operations(Run& run, const Library* own, u32 needs) {
    CUBEX_PASS(apply_polyfills, [&](const Inst& inst) {
        const Function* found = own != nullptr ? own->find(inst, needs) : nullptr;
        return prepared(found != nullptr ? found : common_polyfills().find(inst, needs));
    });
    CUBEX_PASS(lower_atomics);
    tidy(run);
    CUBEX_PASS(widen_integers);
}

// For code that one thread of the host runs.
Function lower_alone(const Function& function, u32 widest_access, u32 needs, std::FILE* trace) {
    Run run(function, trace);
    CUBEX_PASS(resolve_bounds, 0);
    CUBEX_PASS(inline_calls);
    flatten_control(run);
    lower_lines(run, widest_access);
    make_floats_wide(run);
    lower_operations(run,
                     nullptr,
                     needs | needs_rsqrt | needs_wide_mul_hi | needs_reverse_bits | needs_bf16_packing |
                         needs_f16_packing | needs_f16_unpacking | needs_byte_permute | needs_byte_dot);
    simplify(run);
    tidy(run, false);
    return run.finish();
}

void lower_matrices(Run& run, const Kernel& kernel, const Lowering& lowering, Lowered& lowered) {
    if (!contains(run.function().body, [](const Inst& inst) { return is_of_matrices(inst.op); })) return;
    lowering.lower_matrices(run, kernel, lowered);
    if (lowered.shared_bytes > lowering.target.max_shared_bytes) {
        throw Unsupported(concat("with what its fragments pass through, it needs ",
                                 lowered.shared_bytes,
                                 " bytes of shared memory, and there are ",
                                 lowering.target.max_shared_bytes));
    }
    flatten_control(run);
}

void require_matrix_units(const Function& function, const Lowering& lowering) {
    walk(function.body, [&](const Inst& inst) {
        const char* lack = inst.op == Op::fragment ? lowering.lack_of(shape_of(&inst)) : nullptr;
        if (lack != nullptr)
            throw Unsupported(concat("it has a ", spell(shape_of(&inst)), ", and ", lack), inst.source);
        if (is_asynchronous(inst.op) && !lowering.target.has_asynchronous_units) {
            throw Unsupported(concat("it has ",
                                     inst.op == Op::init_barrier ? "phase_barriers" : info(inst.op).name,
                                     ", which only sm_90a has"),
                              inst.source);
        }
    });
}

}  // namespace

void unroll_and_simplify(Run& run) {
    const auto can_unroll = [](const Inst& inst) { return inst.op == Op::unroll && inst.args[0]->is_constant(); };
    simplify(run);
    while (contains(run.function().body, can_unroll)) {
        CUBEX_PASS(unroll_loops);
        simplify(run);
    }
}

Lowered lower_device(const Kernel& kernel, const Lowering& lowering, std::vector<Message>& messages, std::FILE* trace) {
    const Target& target = lowering.target;
    Lowered lowered;
    require_matrix_units(kernel.device, lowering);
    Run run(kernel.device, trace);
    flatten_kernel(run, kernel, target);
    if (!target.has_own_progress) check_waits(run.function(), kernel);

    CUBEX_PASS(place_shared, kernel, target, lowered.shared_bytes);
    lower_matrices(run, kernel, lowering, lowered);
    if (kernel.sizes_shared) CUBEX_PASS(place_sized_arrays, lowered.shared_bytes);
    CUBEX_PASS(lower_messages, messages);
    CUBEX_PASS(lower_atomics);
    CUBEX_PASS(widen_atomics);

    combine_accesses(run, kernel, target);
    lower_lines(run, target.widest_access);
    lowering.with_lines(run);
    make_floats_wide(run);
    if (contains(run.function().body, is_free_sum)) regroup_sums(run);
    lowering.with_scalars(run);
    lower_operations(run, &lowering.own_polyfills, lowering.needs);
    CUBEX_PASS(fix_positions, kernel, target);
    simplify(run);

    CUBEX_PASS(track_active_units, kernel, target);
    lowering.with_native_operations(run, lowered);
    CUBEX_PASS(fix_positions, kernel, target);
    simplify(run);
    lowering.with_assumptions(run, kernel, lowered);
    CUBEX_PASS(lower_positions, kernel, target);
    tidy(run, false);

    lowering.finish(run, kernel, lowered);
    tidy(run, false);
    lowered.function = run.finish();
    return lowered;
}

void check_device(const Kernel& kernel) {
    Run run(kernel.device, nullptr);
    flatten_kernel(run,
                   kernel,
                   {.plane_dim = kernel.plane != 0 ? kernel.plane : warp_units,
                    .max_shared_bytes = 0,
                    .widest_access = 16,
                    .has_clusters = true,
                    .has_grid_barrier = true,
                    .has_asynchronous_units = true,
                    .has_unit_axes = true,
                    .has_own_progress = true,
                    .serialises_units = false});
}

// The extent of `over` is checked by axis, so only a position over all axes can wrap around unseen.
bool counts_units(const Kernel& kernel) {
    return contains(kernel.device.body, [&](const Inst& inst) {
        return inst.op == Op::absolute_pos && (inst.number == all_axes || kernel.geometry != Geometry::units);
    });
}

Function lower_host(const Kernel& kernel, std::FILE* trace) { return lower_alone(kernel.host, 16, as_in_c, trace); }

Function lower_formula(const Kernel& kernel) {
    return lower_alone(kernel.device, 1, needs_math | needs_fast_math, nullptr);
}

}  // namespace cubex::detail::gen
