// Some scans copy a tile to shared memory as it lies, so that their loads and stores are aligned lines wherever the
// rows end. A slot there holds an element, and later its result.
#pragma once
#include <cubex/kernels/scan/tiles.hpp>

namespace cubex::detail::blocks {

template <class Base> struct Slots {
    using T = typename Base::Element;
    using Result = typename Base::Result;
    using Slot = std::conditional_t<std::is_same_v<T, Result> && Numeric<T>, T,
        Bits<std::conditional_t<(sizeof(T) > sizeof(Result)), T, Result>>>;

    template <class X> static constexpr auto to_slot(X x) {
        using From = scalar_t<X>;
        if constexpr (std::is_same_v<From, Slot> || std::is_same_v<From, bool>) {
            return cast<Slot>(std::move(x));
        } else {
            return cast<Slot>(bit_cast<Bits<From>>(std::move(x)));
        }
    }
    template <class To> static constexpr auto from_slot(auto slot) {
        if constexpr (std::is_same_v<To, Slot> || std::is_same_v<To, bool>) {
            return cast<To>(std::move(slot));
        } else {
            return bit_cast<To>(cast<Bits<To>>(std::move(slot)));
        }
    }

    // A line of slots, as a unit holds it between a load that may be skipped and the store to its tile. Narrow lanes
    // are in words, since a compiler would otherwise take them apart, and so wait for each load before the next.
    template <int lanes>
    using Held = std::conditional_t<(sizeof(Slot) < 4 && lanes * sizeof(Slot) >= 4),
        Line<u32, std::max<int>(lanes * sizeof(Slot) / 4, 1)>, Line<Slot, lanes>>;
    static constexpr auto hold = fn<"hold">([](auto x) {
        constexpr int lanes = lanes_of<decltype(x)>;
        return bit_cast<Held<lanes>>(make_line<lanes>([=](auto lane) { return to_slot(x[lane]); }));
    });
    static constexpr auto to_results = fn<"to_results">([](auto slots) {
        return make_line<lanes_of<decltype(slots)>>([=](auto lane) { return from_slot<Result>(slots[lane]); });
    });

    // Joins the element in a slot to `sum`, and gives the slot of its result.
    template <class IsExclusive>
    static constexpr auto advance = fn<"advance">([](auto sum, auto slot, auto... extra) {
        Let<"before", typename Base::A> before;
        return block(
            before = sum,
            sum = Base::join(before, Base::term(from_slot<T>(slot), extra...)),
            to_slot(Base::result(select(IsExclusive{}(extra...), before, sum), extra...)));
    });

    // Joins tuples of a flag, which marks the head of a segment, and a value.
    static constexpr auto segmented = fn<"segmented">([](auto a, auto b) {
        return tuple(a[0_c] | b[0_c], select(b[0_c], b[1_c], Base::join(a[1_c], b[1_c])));
    });
};

}  // namespace cubex::detail::blocks
