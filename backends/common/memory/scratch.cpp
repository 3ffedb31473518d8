#include "common/arithmetic.hpp"
#include "common/streams/work.hpp"

namespace cubex::detail {

Scratch::Scratch(const Plan& plan, u64 count, u32 element_bytes)
    : argument_{.size = count, .element_bytes = element_bytes} {
    if (count == 0) return;
    const Work work(Internals::state(plan.stream));
    keep_ = work.keep;
    try {
        Hold memory = keep_ != nullptr ? keep_->take_spare(saturating_product(count, element_bytes)) : Hold();
        if (memory.get() == nullptr) memory = work.allocate(count, element_bytes);
        argument_.allocation = memory.leak();
    } catch (const Error& error) {
        fail(error.code(), {plan.launcher.name, " needs scratch memory: ", reason(error)});
    }
}

Scratch::~Scratch() {
    Hold memory(argument_.allocation);
    if (keep_ != nullptr) keep_->add_spare(std::move(memory));
}

}  // namespace cubex::detail
