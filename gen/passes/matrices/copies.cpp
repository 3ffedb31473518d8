#include <algorithm>

#include "passes/matrices/copies.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {

void CopyLowerer::finish_delayed() {
    for (const auto& [place, value] : std::exchange(delayed_, {})) store(place, value);
}

void CopyLowerer::rewrite_block(const Block& old) {
    const Override own(delayed_, {});
    RangeRewriter::rewrite_block(old);
    finish_delayed();
}

Value CopyLowerer::rewrite(const Inst& old) {
    const auto ends_delay = [](const Inst& inst) {
        return is_among(inst.op, Op::wait_copies, Op::deliver) || info(inst.op).effect == Effect::jumps;
    };
    const auto holds_end = [&](const Block& region) { return contains(region, ends_delay); };
    if (ends_delay(old) || std::ranges::any_of(old.regions, holds_end)) finish_delayed();

    if (!is_among(old.op, Op::copy_async, Op::commit_copies, Op::wait_copies)) return copy(old);
    if (emit_natively(old) || old.op != Op::copy_async) return nullptr;
    delayed_.emplace_back(get(old.args[0]), get(old.args[1]));
    if (!delays_) finish_delayed();
    return nullptr;
}

Function lower_copies(const Function& function, bool delays) { return CopyLowerer(function, delays).run(function); }

}  // namespace cubex::detail::gen
