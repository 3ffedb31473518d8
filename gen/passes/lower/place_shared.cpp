#include <algorithm>

#include "ir/builder.hpp"
#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "passes/analyse/uniformity.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

// Reuse costs barriers, which is not worth it within what every device has.
constexpr u64 reuse_above = 16 << 10;

bool is_fixed(const Inst& inst) { return inst.op == Op::shared && !is_sized_at_launch(inst); }

struct Array {
    const Inst* inst;
    u64 bytes;
    std::size_t first;  // where it is declared, counting instructions
    std::size_t last;   // and where it is last used
    bool in_loop;
    bool reusable;  // the whole cube reaches its declaration, so a barrier may stand there
    u64 offset = 0;

    [[nodiscard]] bool overlaps(const Array& other) const {
        return offset < other.offset + other.bytes && other.offset < offset + bytes;
    }
};

class SharedPlacer : public Rewriter {
public:
    SharedPlacer(const Function& old, const Uniformity& uniformity, bool may_reuse)
        : has_copies_(contains(old.body, Op::copy_async)) {
        survey(old.body, uniformity, false);
        u64 total = 0;
        for (const Array& array : arrays_) total += array.bytes;
        for (auto array = arrays_.begin(); array != arrays_.end(); ++array) {
            const auto in_the_way = [&](const Array& earlier) {
                const bool apart = may_reuse && total > reuse_above && array->reusable && earlier.reusable &&
                                   earlier.last < array->first;
                return !apart && earlier.overlaps(*array);
            };
            for (auto other = std::find_if(arrays_.begin(), array, in_the_way); other != array;
                 other = std::find_if(arrays_.begin(), array, in_the_way)) {
                const u64 alignment = array->inst->number;
                array->offset = (other->offset + other->bytes + alignment - 1) / alignment * alignment;
            }
            bytes = std::max(bytes, (array->offset + array->bytes + 15) / 16 * 16);
        }
    }

    [[nodiscard]] const Inst& largest() const { return *std::ranges::max(arrays_, {}, &Array::bytes).inst; }

    u64 bytes = 0;

private:
    void survey(const Block& old, const Uniformity& uniformity, bool in_loop) {
        for (const Inst* inst : old) {
            const std::size_t start = ++clock_;
            if (is_fixed(*inst)) {
                index_[inst] = arrays_.size();
                const bool uniform = uniformity.flow_at(*inst).varies == Varies::by_cube;
                arrays_.push_back({inst, inst->args[0]->number * inst->type.bytes(), start, start, in_loop, uniform});
            }
            for (const Value arg : inst->args) {
                if (is_fixed(*root_of(arg))) arrays_[index_[root_of(arg)]].last = start;
            }
            for (const Block& region : inst->regions) survey(region, uniformity, in_loop || is_loop(inst->op));
            if (!is_loop(inst->op)) continue;
            for (Array& array : arrays_) {
                if (array.first < start && array.last > start) array.last = clock_;
            }
        }
    }

    Value rewrite(const Inst& old) override {
        if (!is_fixed(old)) return copy(old);
        const Array& array = arrays_[index_[&old]];
        // Other units may still be using an earlier array, or a later one from the loop's last turn.
        const bool takes_over = std::ranges::any_of(arrays_, [&](const Array& other) {
            return &other != &array && other.overlaps(array) && (other.first < array.first || array.in_loop);
        });
        if (takes_over && has_copies_) {
            emit(Op::commit_copies, {});
            emit(Op::wait_copies, {});
        }
        const auto last = std::find_if(block->rbegin(), block->rend(), [](const Inst* inst) {
            return info(inst->op).effect >= Effect::reads;
        });
        if (takes_over && (last == block->rend() || (*last)->op != Op::sync_cube)) emit(Op::sync_cube, {});
        return emit(Op::shared, old.type, args_of(old), array.offset);
    }

    bool has_copies_;
    std::vector<Array> arrays_;
    std::map<const Inst*, std::size_t> index_;
    std::size_t clock_ = 0;
};

}  // namespace

Function place_shared(const Function& function, const Kernel& kernel, const Target& target, u32& bytes) {
    // Another cube, or asynchronous work, may still be using an array that this cube's units have done with.
    const auto outlasts = [](const Inst& inst) { return inst.op == Op::shared_of || is_asynchronous(inst.op); };
    SharedPlacer placer(function, Uniformity(function, kernel, target), !contains(function.body, outlasts));
    if (placer.bytes > target.max_shared_bytes) {
        throw Unsupported(
            concat("it needs ", placer.bytes, " bytes of shared memory, and there are ", target.max_shared_bytes),
            placer.largest().source);
    }
    bytes = static_cast<u32>(placer.bytes);
    return placer.run(function);
}

}  // namespace cubex::detail::gen
