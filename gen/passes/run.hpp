// A function on its way through the passes, verified after each.
#pragma once
#include <cstdio>

#include "ir/function.hpp"

namespace cubex::detail::gen {

class Run {
public:
    // It prints the function after each pass to `trace`, unless that is null.
    Run(const Function& first, std::FILE* trace) : current_(&first), trace_(trace) { check("reading"); }

    [[nodiscard]] const Function& function() const { return *current_; }
    Function finish() { return std::move(owned_); }
    void take(const char* pass, Function next);

private:
    void check(const char* pass) const;

    const Function* current_;
    Function owned_;
    std::FILE* trace_;
};

#define CUBEX_PASS(pass, ...) run.take(#pass, pass(run.function() __VA_OPT__(, ) __VA_ARGS__))

// Folds, shares and drops what is dead.
void tidy(Run& run, bool keep_assumptions = true);

}  // namespace cubex::detail::gen
