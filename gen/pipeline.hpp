// The running order of the passes.
#pragma once
#include <cstdio>

#include "ir/kernel.hpp"
#include "ir/target.hpp"

namespace cubex::detail::gen {

// A function that an emitter has only to spell.
struct Lowered {
    Function function;
    u32 shared_bytes = 0;
    std::string constants;  // what it finds at Source::constants
    u32 local_bytes = 0;    // that a unit takes at Source::locals
};

// Both print the IR after each pass to `trace`, unless it is null.
Lowered lower_device(const Kernel& kernel, const Target& target, std::vector<Message>& messages, std::FILE* trace);
Function lower_host(const Kernel& kernel, std::FILE* trace);

// Throws for the mistakes that lower_device finds on every target.
void check_device(const Kernel& kernel);

// As the runtime's Variant has it.
bool counts_units(const Kernel& kernel);

}  // namespace cubex::detail::gen
