// NVIDIA's Vulkan driver 580 makes no pipeline with 16,000 bytes of local arrays. Lavapipe (Mesa 26.2) clears them with
// a store for each element, and takes a minute to compile 32,768 of those.
#include <algorithm>

#include <map>
#include "ir/builder.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

constexpr u64 most_kept_bytes = 8 << 10;

u64 bytes_in(Value array) { return array->args[0]->number * array->type.bytes(); }

// The largest first, until the others are few enough.
Values arrays_to_move(const Function& function) {
    Values arrays;
    walk(function.body, [&](const Inst& inst) {
        if (inst.op == Op::local) arrays.push_back(&inst);
    });
    std::ranges::stable_sort(arrays, std::greater(), bytes_in);
    for (u64 kept = 0; !arrays.empty() && kept + bytes_in(arrays.back()) <= most_kept_bytes; arrays.pop_back())
        kept += bytes_in(arrays.back());
    return arrays;
}

class LocalMover : public Rewriter {
public:
    LocalMover(const Function& old, u32& unit_bytes) {
        for (const Value array : arrays_to_move(old)) {
            offsets_[array] = unit_bytes;
            unit_bytes += (static_cast<u32>(bytes_in(array)) + 7) / 8 * 8;
        }
        unit_bytes_ = unit_bytes;
        const Value before =
            apply(Op::mul, {emit(Op::native_cube_pos, Elem::u32), emit(Op::cube_dim, Elem::u32, {}, all_axes)});
        unit_ = cast(apply(Op::add, {before, emit(Op::unit_pos, Elem::u32, {}, all_axes)}), Elem::u64);
    }

private:
    Value rewrite(const Inst& old) override {
        if (offsets_.contains(&old)) return emit(Op::buffer, Elem::u32, {}, Slot{Source::locals, 8}.pack());
        if (old.op != Op::address || !offsets_.contains(old.args[0])) return copy(old);
        const u32 size = old.type.bytes();
        const Value first = apply(Op::mul, {unit_, like(unit_, unit_bytes_ / size)});
        return address(old.type,
                       get(old.args[0]),
                       apply(Op::add, {first, cast(get(old.args[1]), Elem::u64)}),
                       {size, offsets_[old.args[0]]});
    }

    std::map<Value, u32> offsets_;
    u32 unit_bytes_ = 0;
    Value unit_ = nullptr;  // its place in this part of the grid, which is one row of cubes
};

}  // namespace

bool has_long_locals(const Function& function) { return !arrays_to_move(function).empty(); }

Function move_locals(const Function& function, u32& unit_bytes) {
    return LocalMover(function, unit_bytes).run(function);
}

}  // namespace cubex::detail::gen::vulkan
