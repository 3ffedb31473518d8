#include "passes/run.hpp"
#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {

void Run::take(const char* pass, Function next) {
    owned_ = std::move(next);
    current_ = &owned_;
    check(pass);
}

void Run::check(const char* pass) const {
    if (trace_ != nullptr) std::fputs(concat("after ", pass, '\n', print(function())).c_str(), trace_);
    try {
        verify(function());
    } catch (const InternalError& error) {
        throw InternalError(concat("after ", pass, ", ", error.what()));
    }
}

void tidy(Run& run, bool keep_assumptions) {
    CUBEX_PASS(fold_constants);
    CUBEX_PASS(share_values);
    CUBEX_PASS(remove_dead_code, keep_assumptions);
}

}  // namespace cubex::detail::gen
