// Every target computes one lane at a time, or is vectorised across units. So only memory needs lines.
#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class LineSplitter : public Rewriter {
public:
    explicit LineSplitter(const Function& old) : lanes_(old.pool.size()) {}

private:
    Value lane_of(Value old, int lane) {
        return old->type.lanes == 1 ? get(old) : lanes_[old->id][static_cast<std::size_t>(lane)];
    }

    Value get(Value old) override {
        return old->type.lanes == 1 || old->op == Op::address ? Rewriter::get(old) : line(lanes_[old->id]);
    }

    // The first lane holds the lowest bits.
    Value reshaped(const Inst& old, int lane) {
        const Value from = old.args[0];
        const int have = from->type.bits();
        const int want = old.type.bits();
        const auto bits_at = [&](int at) { return bit_cast(lane_of(from, at), unsigned_of(have)); };
        const auto shifted = [&](Op op, Value value, int count) {
            return count == 0 ? value : apply(op, {value, like(value, static_cast<u64>(count))});
        };
        if (want < have)
            return bit_cast(
                cast(shifted(Op::native_shr, bits_at(lane * want / have), lane * want % have), unsigned_of(want)),
                old.type.elem);

        Value whole = nullptr;
        for (int part = 0; part < want / have; ++part) {
            const Value bits =
                shifted(Op::native_shl, cast(bits_at(lane * want / have + part), unsigned_of(want)), part * have);
            whole = whole != nullptr ? apply(Op::bit_or, {whole, bits}) : bits;
        }
        return bit_cast(whole, old.type.elem);
    }

    Value split(const Inst& old, int lane) {
        if (old.op == Op::line) return get(old.args[static_cast<std::size_t>(lane)]);
        if (old.op == Op::extract) return lane_of(old.args[0], static_cast<int>(old.number));
        if (old.op == Op::bit_cast && old.type.bits() != old.args[0]->type.bits()) return reshaped(old, lane);
        Values args;
        for (const Value arg : old.args) args.push_back(lane_of(arg, lane));
        return emit(old.op, old.type.elem, args, old.number);
    }

    Value rewrite(const Inst& old) override {
        const int count = std::max(old.type.lanes, old.args.empty() ? 1 : old.args[0]->type.lanes);
        if (count == 1 || old.op == Op::address) return copy(old);

        Values& lanes = lanes_[old.id];
        if (old.op == Op::plane_ballot || old.op == Op::plane_match ||
            (!old.args.empty() && old.args[0]->op == Op::address)) {
            const Value whole = copy(old);
            for (int lane = 0; lane < old.type.lanes; ++lane) lanes.push_back(extract(whole, lane));
        } else {
            for (int lane = 0; lane < (old.op == Op::store ? count : old.type.lanes); ++lane)
                lanes.push_back(split(old, lane));
        }
        return lanes[0];
    }

    std::vector<Values> lanes_;
};

}  // namespace

Function split_lines(const Function& function) { return LineSplitter(function).run(function); }

}  // namespace cubex::detail::gen
