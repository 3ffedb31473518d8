// The running order of the passes.
#pragma once
#include <cstdio>

#include "ir/kernel.hpp"
#include "ir/target.hpp"
#include "passes/run.hpp"
#include "polyfills/library.hpp"

namespace cubex::detail::gen {

// A function that an emitter has only to spell.
struct Lowered {
    Function function;
    u32 shared_bytes = 0;
    std::string constants;  // what it finds at Source::constants
    u32 local_bytes = 0;    // that a unit takes at Source::locals
    u32 features = 0;       // those that it needs, and that no one instruction shows
    bool is_early = false;  // whether it waits for the kernel before it
    std::vector<std::string> report;
};

// What a target adds to the common passes, in the order in which it is asked.
class Lowering {
public:
    Lowering(Target described, const Library& own, u32 asked) : target(described), own_polyfills(own), needs(asked) {}
    virtual ~Lowering() = default;

    // Why it has no such fragment, or null if it has.
    [[nodiscard]] virtual const char* lack_of(FragmentShape shape) const = 0;

    // Control flow is flat and shared arrays are placed. It leaves no tile and no copy_async, and may leave unrolls.
    virtual void lower_matrices(Run& run, const Kernel& kernel, Lowered& lowered) const = 0;

    // Each is named for what the function has then, and not for long after.
    virtual void with_lines(Run& /*run*/) const {}
    virtual void with_scalars(Run& /*run*/) const {}
    virtual void with_native_operations(Run& /*run*/, Lowered& /*lowered*/) const {}
    virtual void with_assumptions(Run& /*run*/, const Kernel& /*kernel*/, Lowered& /*lowered*/) const {}

    virtual void finish(Run& run, const Kernel& kernel, Lowered& lowered) const = 0;

    const Target target;
    const Library& own_polyfills;
    const u32 needs;  // a set of Need
};

// Needs no calls. Leaves no unroll whose count is a constant.
void unroll_and_simplify(Run& run);

// Both print the IR after each pass to `trace`, unless it is null.
Lowered lower_device(const Kernel& kernel, const Lowering& lowering, std::vector<Message>& messages, std::FILE* trace);
Function lower_host(const Kernel& kernel, std::FILE* trace);

// For a kernel that has no positions, and runs as one unit in an interpreter. Its mathematics is that of the devices.
Function lower_formula(const Kernel& kernel);

// Throws for the mistakes that lower_device finds on every target.
void check_device(const Kernel& kernel);

// As the runtime's Variant has it.
bool counts_units(const Kernel& kernel);

}  // namespace cubex::detail::gen
