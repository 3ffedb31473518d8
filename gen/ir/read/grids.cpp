// The barrier of a whole grid, as atomics and barriers of cubes.
#include "ir/read/reader.hpp"

namespace cubex::detail::gen {

// The arrivals of all cubes add up to 2^31, so the top bit of the word changes with the last of them.
void Reader::read_sync_grid() {
    require(!kernel_.tiling, "a kernel with tiles cannot have a sync_grid, since its loads may run ahead");
    require(kernel_.cluster == 1, "a kernel with clusters cannot have a sync_grid");
    kernel_.syncs_grid = true;
    const auto word = [&](u32 value) { return constant(Elem::u32, value); };
    const auto is_first = [&](Op position) {
        return apply(Op::eq, {emit(position, Elem::u32, {}, all_axes), word(0)});
    };
    const Value top = word(1U << 31);
    emit(Op::sync_cube, {});
    if_(is_first(Op::unit_pos), [&] {
        const Value room = emit(Op::buffer, Elem::u32, {}, Slot{Source::arrivals, 8}.pack(), intern("sync_grid"));
        const Value arrivals = address(Elem::u32, room, size_constant(0), {sizeof(u32)});
        const Value rest = apply(Op::sub, {word((1U << 31) + 1), emit(Op::cube_count, Elem::u32, {}, all_axes)});
        const Value own = apply(Op::select, {is_first(Op::cube_pos), rest, word(1)});
        emit(Op::fence, {});
        const Value before = emit(Op::atomic_add, Elem::u32, {arrivals, own});
        inside(emit(Op::loop, {})->regions[0], [&] {
            const Value changed = apply(Op::bit_xor, {emit(Op::atomic_load, Elem::u32, {arrivals}), before});
            if_(apply(Op::le, {top, changed}), [&] { emit(Op::break_, {}); });
        });
        emit(Op::fence, {});
    });
    emit(Op::sync_cube, {});
}

}  // namespace cubex::detail::gen
