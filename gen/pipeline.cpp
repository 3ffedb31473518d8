#include "pipeline.hpp"

#include <cubex/ir/geometry.hpp>
#include "ir/errors.hpp"
#include "ir/library.hpp"
#include "ir/text.hpp"
#include "passes/cpu/passes.hpp"
#include "passes/matrices/passes.hpp"
#include "passes/passes.hpp"
#include "polyfills/polyfills.hpp"

namespace cubex::detail::gen {
namespace {

// A function on its way through the passes, verified after each.
class Run {
public:
    Run(const Function& first, std::FILE* trace) : current_(&first), trace_(trace) { check("reading"); }

    [[nodiscard]] const Function& function() const { return *current_; }
    Function finish() { return std::move(owned_); }

    void take(const char* pass, Function next) {
        owned_ = std::move(next);
        current_ = &owned_;
        check(pass);
    }

private:
    void check(const char* pass) const {
        if (trace_ != nullptr) std::fputs(concat("after ", pass, '\n', print(function())).c_str(), trace_);
        try {
            verify(function());
        } catch (const InternalError& error) {
            throw InternalError(concat("after ", pass, ", ", error.what()));
        }
    }

    const Function* current_;
    Function owned_;
    std::FILE* trace_;
};

#define CUBEX_PASS(pass, ...) run.take(#pass, pass(run.function() __VA_OPT__(, ) __VA_ARGS__))

void tidy(Run& run, bool keep_assumptions = true) {
    CUBEX_PASS(fold_constants);
    CUBEX_PASS(share_values);
    CUBEX_PASS(remove_dead_code, keep_assumptions);
}

void simplify(Run& run) {
    CUBEX_PASS(forward_stores);
    tidy(run);
    CUBEX_PASS(prove_ranges);
    tidy(run);
}

void require_constant_sizes(const Function& function) {
    walk(function.body, [](const Inst& inst) {
        if (inst.op == Op::unroll) throw UserError("the range of unroll must be a constant: use for_", inst.source);
        if ((inst.op == Op::local || inst.op == Op::shared) && !inst.args[0]->is_constant()) {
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
    const auto can_unroll = [](const Inst& inst) { return inst.op == Op::unroll && inst.args[0]->is_constant(); };
    simplify(run);
    while (contains(run.function().body, can_unroll)) {
        CUBEX_PASS(unroll_loops);
        simplify(run);
    }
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

void make_scalar(Run& run, const Target& target) {
    // The CPU's vectors lie across units.
    CUBEX_PASS(lower_accesses, target.is(on_cpu) ? 1 : 16);
    CUBEX_PASS(widen_plane_operands);
    tidy(run);
    if (target.is(from_sm_80)) {
        CUBEX_PASS(pack_halves);
        tidy(run);
    }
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
        make_scalar(run, {});
        ready[polyfill] = run.finish();
    }
    return &ready[polyfill];
}

// Leaves only the operations and the types that the target has.
void lower_operations(Run& run, const Target& target) {
    make_scalar(run, target);
    CUBEX_PASS(widen_floats);
    tidy(run);
    if (target.is(on_vulkan)) CUBEX_PASS(test_fma);
    CUBEX_PASS(apply_polyfills, [&](const Inst& inst) { return prepared(polyfill_library().find(inst, target)); });
    CUBEX_PASS(lower_atomics);
    tidy(run);
    CUBEX_PASS(widen_integers);
}

void lower_matrices(Run& run, const Kernel& kernel, const Target& target, u32& shared_bytes) {
    if (!has_matrices(run.function())) return;
    if (target.is(on_cuda)) CUBEX_PASS(fence_async_readers);
    CUBEX_PASS(lower_copies, kernel, target);
    if (target.is(on_cuda)) CUBEX_PASS(lower_cuda_matrices, kernel, target);
    if (target.is(on_vulkan)) CUBEX_PASS(lower_vulkan_matrices, kernel, target, shared_bytes);
    if (target.is(on_cpu)) CUBEX_PASS(lower_cpu_matrices, kernel, shared_bytes);
    if (shared_bytes > target.max_shared_bytes) {
        throw Unsupported(concat("with what its fragments pass through, it needs ",
                                 shared_bytes,
                                 " bytes of shared memory, and there are ",
                                 target.max_shared_bytes));
    }
    flatten_control(run);
}

void lower_cube(Run& run, const Kernel& kernel, const Target& target) {
    CUBEX_PASS(split_arrays);
    CUBEX_PASS(forward_stores);
    tidy(run);
    CUBEX_PASS(speculate, kernel, target);
    CUBEX_PASS(forward_stores);
    tidy(run);
    CUBEX_PASS(predicate, kernel, target);
    CUBEX_PASS(serialise_units, kernel, target);
    CUBEX_PASS(forward_stores);
}

}  // namespace

Lowered lower_device(const Kernel& kernel, const Target& target, std::vector<Message>& messages, std::FILE* trace) {
    Lowered lowered;
    require_matrix_units(kernel.device, target);
    Run run(kernel.device, trace);
    flatten_kernel(run, kernel, target);
    if (!target.is(on_cuda)) check_waits(run.function(), kernel);
    CUBEX_PASS(place_shared, kernel, target, lowered.shared_bytes);
    lower_matrices(run, kernel, target, lowered.shared_bytes);
    CUBEX_PASS(lower_messages, messages);
    CUBEX_PASS(lower_atomics);
    CUBEX_PASS(widen_atomics);

    lower_operations(run, target);
    CUBEX_PASS(fix_positions, kernel, target);
    simplify(run);
    CUBEX_PASS(track_active_units, kernel, target);
    if (target.is(on_vulkan) && has_long_locals(run.function())) CUBEX_PASS(move_locals, lowered.local_bytes);
    CUBEX_PASS(fix_positions, kernel, target);
    simplify(run);
    if (target.is(on_cuda)) CUBEX_PASS(widen_indices);
    CUBEX_PASS(lower_positions, kernel, target);
    tidy(run, false);
    if (target.is(on_vulkan)) CUBEX_PASS(part_comparisons);
    if (target.is(on_vulkan)) CUBEX_PASS(narrow_barriers, kernel);
    if (target.is(on_vulkan | on_cpu)) CUBEX_PASS(fuse_products);
    if (target.is(on_vulkan)) CUBEX_PASS(move_tables, lowered.constants);
    if (target.is(on_cpu)) lower_cube(run, kernel, target);
    tidy(run, false);
    lowered.function = run.finish();
    return lowered;
}

void check_device(const Kernel& kernel) {
    Run run(kernel.device, nullptr);
    flatten_kernel(run, kernel, {from_sm_90, kernel.plane != 0 ? kernel.plane : warp_units, 0});
}

// The extent of `over` is checked by axis, so only a position over all axes can wrap around unseen.
bool counts_units(const Kernel& kernel) {
    return contains(kernel.device.body, [&](const Inst& inst) {
        return inst.op == Op::absolute_pos && (inst.number == all_axes || kernel.geometry != Geometry::units);
    });
}

Function lower_host(const Kernel& kernel, std::FILE* trace) {
    Run run(kernel.host, trace);
    CUBEX_PASS(resolve_bounds, 0);
    CUBEX_PASS(inline_calls);
    flatten_control(run);
    lower_operations(run, {on_host, 0, 0});
    simplify(run);
    tidy(run, false);
    return run.finish();
}

}  // namespace cubex::detail::gen
