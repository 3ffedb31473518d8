// A merged load stands where the first of its parts stood, and a merged store where the last did. Loads and stores are
// merged in separate runs, since a load that rises and a store that sinks could pass each other.
#include <algorithm>
#include <list>
#include <tuple>

#include "passes/analyse/ranges.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

constexpr u32 window_bytes = 16;
// Of memory that may change. Each access is compared with so many, which keeps the pass linear.
constexpr std::size_t most_open_windows = 32;

u32 byte_mask(u32 first, u32 count) { return ((1U << count) - 1) << first; }

// A load or a store, at `position` bytes past element `base` of a buffer.
struct Part {
    const Inst* inst;
    Value place;
    Value root;
    Value base;     // null where the whole index is a constant
    u64 added = 0;  // the constant in its index
    u32 stride;
    u64 position = 0;

    explicit Part(const Inst& access)
        : inst(&access),
          place(access.args[0]),
          root(place->args[0]),
          base(place->args[1]),
          stride(Step::of(*place).stride) {
        if (base->is_constant()) {
            added = std::exchange(base, nullptr)->number;
        } else if (base->op == Op::add && base->args[1]->is_constant()) {
            added = base->args[1]->number;
            base = base->args[0];
        }
        position = added * stride + Step::of(*place).offset;
    }

    [[nodiscard]] u32 bytes() const { return place->type.bytes(); }
    [[nodiscard]] u32 first() const { return static_cast<u32>(position % window_bytes); }
    [[nodiscard]] u32 mask() const { return byte_mask(first(), bytes()); }
    [[nodiscard]] bool may_merge() const { return bytes() <= window_bytes && position % bytes() == 0; }
    // Parts may be merged only if they agree in this.
    [[nodiscard]] auto key() const {
        return std::tuple(root, base, stride, place->args[2], inst->number, position / window_bytes);
    }
};

// The parts that lie in one aligned window, in the order in which they run.
struct Window {
    std::vector<Part> parts;
    u32 barred = 0;  // the bytes that a store has changed since the first of them, if they are loads
};

// Parts that fill `bytes` bytes, from the position of `lowest`.
struct Merger {
    std::vector<Part> parts;
    Part lowest;
    u32 bytes;
};

// Finds what to merge, and emits nothing. It is a rewriter so as to know the multiples wherever it stands.
class MergePlanner : public RangeRewriter {
public:
    MergePlanner(const Function& old, const Kernel& kernel, Op access)
        : RangeRewriter(old), kernel_(kernel), access_(access), alignments_(old.pool.size()) {}

    std::vector<Merger> mergers;

private:
    [[nodiscard]] const Parameter& parameter_of(Value root) const {
        return kernel_.parameters[Slot::of(*root).parameter];
    }

    static bool reaches_parameter(const Inst& inst) {
        if (!is_among(inst.op, Op::load, Op::store)) return false;
        const Value root = root_of(inst.args[0]);
        return root->op == Op::buffer && Slot::of(*root).source == Source::address;
    }

    void close(Window& window) {
        for (u32 bytes = window_bytes; bytes > 1; bytes /= 2) {
            for (u32 first = 0; first < window_bytes && window.parts.size() > 1; first += bytes) {
                const u32 wanted = byte_mask(first, bytes);
                const auto is_inside = [&](const Part& part) { return (part.mask() & ~wanted) == 0; };
                std::vector<Part> inside;
                std::ranges::copy_if(window.parts, std::back_inserter(inside), is_inside);
                u32 covered = 0;
                for (const Part& part : inside) covered |= part.mask();
                if (covered != wanted || inside.size() < 2) continue;
                const Part lowest = std::ranges::min(inside, {}, &Part::position);
                if (alignments_[lowest.inst->id] < bytes) continue;
                mergers.push_back({std::move(inside), lowest, bytes});
                std::erase_if(window.parts, is_inside);
            }
        }
    }

    template <class Test> void close_if(const Test& test) {
        changing_.remove_if([&](Window& window) {
            if (!test(window)) return false;
            close(window);
            return true;
        });
    }

    void close_all() {
        close_if([](const Window&) { return true; });
        // In the order of the program, so that the output is the same on every run.
        for (Window& window : inputs_) close(window);
        inputs_.clear();
        input_at_.clear();
    }

    // The bytes of a window that an access may touch. Two buffers share memory only if one is `in_place` or is chosen
    // at run time, and they then begin at one address.
    [[nodiscard]] u32 reach(const Part& access, const Window& window) const {
        const Part& other = window.parts.front();
        const auto is_in_place = [&](Value root) { return parameter_of(root).type->access == Access::read_changing; };
        const bool may_be_one = (is_chosen_buffer(*access.root) || is_chosen_buffer(*other.root)) &&
                                kernel_.family_of(*access.root) == kernel_.family_of(*other.root);
        if (access.root != other.root && !may_be_one && !is_in_place(access.root) && !is_in_place(other.root)) return 0;
        // An index that wraps around is a multiple of 2^32 elements from where it seems to be.
        const Wide from = Wide{access.position} - (other.position - other.first());
        constexpr Wide far = 1 << 30;
        if (access.base != other.base || access.stride != other.stride || from < -far || from > far) return ~0U;
        const auto within = [](Wide byte) { return static_cast<u32>(std::clamp<Wide>(byte, 0, window_bytes)); };
        return byte_mask(within(from), within(from + access.bytes()) - within(from));
    }

    void note_changing(const Part& part) {
        const bool joins = part.inst->op == access_ && part.may_merge();
        close_if([&](Window& window) {
            if (access_ == Op::store) {
                const u32 touched = reach(part, window);
                return std::ranges::any_of(window.parts, [&](const Part& one) { return (one.mask() & touched) != 0; });
            }
            if (part.inst->op == Op::store) window.barred |= reach(part, window);
            return joins && window.parts.front().key() == part.key() && (window.barred & part.mask()) != 0;
        });
        if (!joins) return;
        const auto open =
            std::ranges::find(changing_, part.key(), [](const Window& one) { return one.parts.front().key(); });
        (open != changing_.end() ? *open : changing_.emplace_back()).parts.push_back(part);
        if (changing_.size() <= most_open_windows) return;
        close(changing_.front());
        changing_.pop_front();
    }

    void note(const Part& part) {
        u32& alignment = alignments_[part.inst->id] = ranges_.alignment_of(*part.place);
        for (const Parameter& one : std::span(&parameter_of(part.root), kernel_.choices_for(*part.root)))
            alignment = std::min(alignment, one.alignment);
        if (!kernel_.is_input(*part.root)) return note_changing(part);
        if (access_ != Op::load || !part.may_merge()) return;
        const auto [at, added] = input_at_.try_emplace(part.key(), inputs_.size());
        if (added) inputs_.emplace_back();
        inputs_[at->second].parts.push_back(part);
    }

    Value rewrite(const Inst& old) override {
        const Effect effect = info(old.op).effect;
        if (reaches_parameter(old)) {
            note(Part(old));
        } else if (!old.regions.empty() || effect == Effect::jumps) {
            close_all();
        } else if (effect == Effect::writes && !is_among(old.op, Op::store, Op::assume)) {
            close_if([](const Window&) { return true; });
        }
        for (const Block& region : old.regions) rewrite_block(region);
        return nullptr;
    }

    void rewrite_block(const Block& old) override {
        RangeRewriter::rewrite_block(old);
        close_all();
    }

    const Kernel& kernel_;
    Op access_;
    std::vector<u32> alignments_;  // by an access's id
    std::list<Window> changing_;
    std::vector<Window> inputs_;
    std::map<decltype(std::declval<Part>().key()), std::size_t> input_at_;
};

class AccessMerger : public Rewriter {
public:
    AccessMerger(const Function& old, const std::vector<Merger>& mergers) : merger_of_(old.pool.size()) {
        for (const Merger& merger : mergers) {
            for (const Part& part : merger.parts) merger_of_[part.inst->id] = &merger;
        }
    }

private:
    static Type words_of(u32 bytes) {
        return bytes < 4 ? unsigned_of(static_cast<int>(8 * bytes)) : Type{Elem::u32, static_cast<int>(bytes / 4)};
    }
    static Elem stored(Elem elem) { return elem == Elem::boolean ? Elem::u8 : elem; }

    Value place_of(const Merger& merger) {
        const Part& part = merger.lowest;
        const Value old = part.place->args[1];
        Value index = constant(old->type, part.added);
        if (part.base != nullptr)
            index = part.base == old ? get(old) : emit(Op::add, old->type, {get(part.base), index}, old->number);
        return emit(Op::address,
                    words_of(merger.bytes),
                    {get(part.root), index, get(part.place->args[2])},
                    part.place->number);
    }

    void load_all(const Merger& merger) {
        const Value whole = emit(Op::load, words_of(merger.bytes), {place_of(merger)}, merger.lowest.inst->number);
        for (const Part& part : merger.parts) {
            const Type type = part.place->type;
            const u32 scalar = Type(type.elem).bytes();
            const Value all = bit_cast(whole, {stored(type.elem), static_cast<int>(merger.bytes / scalar)});
            const auto first = static_cast<int>((part.position - merger.lowest.position) / scalar);
            Values lanes;
            for (int lane = 0; lane < type.lanes; ++lane) lanes.push_back(extract(all, first + lane));
            set(*part.inst, cast(line(lanes), type.elem));
        }
    }

    // What is stored in these bytes of the window, as `words_of` them.
    Value gathered(const Merger& merger, u32 first, u32 bytes) {
        for (const Part& part : merger.parts) {
            if (part.mask() != byte_mask(first, bytes)) continue;
            const Value value = get(part.inst->args[1]);
            return bit_cast(cast(value, stored(value->type.elem)), words_of(bytes));
        }
        Values lanes;
        for (const u32 start : {first, first + bytes / 2}) {
            const Value half = gathered(merger, start, bytes / 2);
            for (int lane = 0; lane < half->type.lanes; ++lane) lanes.push_back(extract(half, lane));
        }
        return bit_cast(line(lanes), words_of(bytes));
    }

    Value rewrite(const Inst& old) override {
        const Merger* merger = merger_of_[old.id];
        if (merger == nullptr) return copy(old);
        if (old.op == Op::load && &old == merger->parts.front().inst) load_all(*merger);
        if (old.op == Op::store && &old == merger->parts.back().inst) {
            const Value whole = gathered(*merger, merger->lowest.first(), merger->bytes);
            emit(Op::store, {}, {place_of(*merger), whole}, old.number);
        }
        return get(&old);
    }

    std::vector<const Merger*> merger_of_;  // by an access's id
};

}  // namespace

Function merge_accesses(const Function& function, const Kernel& kernel, Op access) {
    MergePlanner planner(function, kernel, access);
    planner.run(function);
    return AccessMerger(function, planner.mergers).run(function);
}

}  // namespace cubex::detail::gen
