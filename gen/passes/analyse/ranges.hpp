// Range analysis: what is known of each integer and bool at a point in a function.
#pragma once
#include <functional>
#include <optional>

#include "ir/builder.hpp"

namespace cubex::detail::gen {

struct Interval {
    Wide low = 0;
    Wide high = 0;
    int zeros = 0;  // low bits that are clear
};

class Ranges {
public:
    explicit Ranges(const Function& function) : facts_(function.pool.size()) {}

    void define(const Inst& inst);
    // What is learnt holds until `forget` is given an earlier mark.
    void learn(Value condition, bool holds);
    void learn_below(Value a, Value b, bool strictly);
    [[nodiscard]] std::size_t mark() const { return undo_.size(); }
    void forget(std::size_t mark);

    [[nodiscard]] Interval of(Value value, int depth = 2) const;
    [[nodiscard]] bool is_below(Value a, Value b, bool strictly, int depth = 3) const;
    [[nodiscard]] std::optional<bool> decide(Value condition) const;
    // In bytes and up to 16, of an address in an array that is itself so aligned.
    [[nodiscard]] u32 alignment_of(const Inst& place) const;
    // An earlier value that is known to be equal, or the value itself.
    [[nodiscard]] Value earliest(Value value) const;

private:
    struct Facts {
        Interval interval;
        Value same = nullptr;
        std::vector<std::pair<Value, bool>> above;  // and whether strictly
    };

    Facts& change(Value value);
    void narrow(Value value, Interval interval);
    [[nodiscard]] Interval derive(const Inst& inst, int depth) const;
    [[nodiscard]] Value uncast(Value value) const;
    [[nodiscard]] bool is_below_by_form(Value a, Value b, bool strictly, int depth) const;

    std::vector<Facts> facts_;
    std::vector<std::pair<u32, Facts>> undo_;
};

// A rewriter that knows the ranges of the old function's values where it stands.
class RangeRewriter : public Rewriter {
public:
    explicit RangeRewriter(const Function& old) : ranges_(old) {}

protected:
    void rewrite_block(const Block& old) override;

    Ranges ranges_;

private:
    const Inst* owner_ = nullptr;
};

}  // namespace cubex::detail::gen
