// Functions that stand in for operations.
#pragma once
#include <functional>
#include <map>
#include <optional>
#include <tuple>

#include "ir/function.hpp"
#include "ir/target.hpp"

namespace cubex::detail::gen {

class Library {
public:
    // `make` is called when the function is first wanted. Of two that suit a target, the first added is used.
    void add(Op op, Elem operand, Elem result, u32 traits, std::function<Function()> make) {
        entries_.emplace(Key{op, operand, result}, Entry{traits, std::move(make), {}});
    }

    [[nodiscard]] const Function* find(const Inst& inst, const Target& target) const {
        const Key key{inst.op, inst.args.empty() ? Elem::none : inst.args[0]->type.elem, inst.type.elem};
        for (auto [at, end] = entries_.equal_range(key); at != end; ++at) {
            const Entry& entry = at->second;
            if (!target.is(entry.traits)) continue;
            if (!entry.function) entry.function = entry.make();
            return &*entry.function;
        }
        return nullptr;
    }

private:
    using Key = std::tuple<Op, Elem, Elem>;
    struct Entry {
        u32 traits;
        std::function<Function()> make;
        mutable std::optional<Function> function;
    };

    std::multimap<Key, Entry> entries_;
};

}  // namespace cubex::detail::gen
