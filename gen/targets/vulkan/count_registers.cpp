// A driver chooses registers only at run time, but it must first be told the size of the planes.
#include <algorithm>
#include <numeric>

#include "passes/analyse/uniformity.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

class Lifetimes {
public:
    explicit Lifetimes(const Function& function) : spans(function.pool.size()) { visit(function.body); }

    struct Span {
        u32 first = 0;
        u32 last = 0;
    };
    std::vector<Span> spans;  // by id
    u32 time = 0;

private:
    // What a loop takes from outside lasts until that loop ends.
    void visit(const Block& block) {
        for (const Inst* inst : block) {
            const u32 now = ++time;
            spans[inst->id] = {now, now};
            for (const Value arg : inst->args) {
                for (const Value used : {arg, root_of(arg)}) spans[used->id].last = now;
            }
            for (const Block& region : inst->regions) visit(region);
            if (!is_loop(inst->op)) continue;
            walk(inst->regions[0], [&](const Inst& inner) {
                for (const Value arg : inner.args) {
                    for (const Value used : {arg, root_of(arg)}) {
                        if (spans[used->id].first <= now) spans[used->id].last = time;
                    }
                }
            });
        }
    }
};

u32 words_of(const Inst& inst) {
    if (inst.op == Op::address) return inst.args[0]->op == Op::buffer ? 2 : 1;
    if (inst.type.elem == Elem::none || inst.type == Elem::boolean) return 0;
    return (inst.type.bytes() + 3) / 4 * (inst.op == Op::local ? static_cast<u32>(inst.args[0]->number) : 1);
}

}  // namespace

u32 count_registers(const Function& function, const Kernel& kernel, const Target& target) {
    const Uniformity uniformity(function, kernel, target);
    const Lifetimes lifetimes(function);
    std::vector<int> changes(lifetimes.time + 1);
    walk(function.body, [&](const Inst& inst) {
        if (uniformity.of(&inst) != Varies::by_unit) return;
        changes[lifetimes.spans[inst.id].first] += static_cast<int>(words_of(inst));
        changes[lifetimes.spans[inst.id].last] -= static_cast<int>(words_of(inst));
    });
    std::partial_sum(changes.begin(), changes.end(), changes.begin());
    return static_cast<u32>(std::max(std::ranges::max(changes), 1));
}

}  // namespace cubex::detail::gen::vulkan
