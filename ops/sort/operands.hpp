// What the sorts share on the host.
#pragma once
#include <limits>

#include "common/numbers.hpp"
#include "sort/key_bits.hpp"

namespace cubex_ops {

inline constexpr Among<i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64> sortable;

// What turns the bits of a number into a key.
template <class K> struct Masks {
    Masks(const Request& request, ElementType type, ops::SortOrder order) {
        const bool is_float = !has_sign(type) && type != as_bits(type);
        constexpr K top = K{1} << (8 * sizeof(K) - 1);
        if (is_float || has_sign(type)) always = top;
        if (is_float) {
            if_negative = top - 1;
            nans = static_cast<K>(if_negative - bits_for(request, type, std::numeric_limits<long double>::infinity()));
            last = static_cast<K>(0 - 2 * nans);
        }
        if (order == ops::SortOrder::descending) always = static_cast<K>(~always);
    }

    K always = 0;
    K if_negative = 0;
    K nans = 0;
    K last = std::numeric_limits<K>::max();
};

inline void check_sorted(const Request& request, const Operand& from, const Operand& to) {
    request.require_one_axis(from);
    request.require_same_type(from, to);
    request.require_same_shape(to, from);
    request.require_apart(to, from, true);
}

inline void check_keys(const Request& request, const Operand& from, const Operand& to) {
    request.require_type(from, sortable);
    check_sorted(request, from, to);
    if (from.size() >> 32 != 0) request.refuse(from.describe(), " is too long: a sort takes fewer than 2^32 keys");
}

inline void check_values(const Request& request, const Operand& from, const Operand& to, const Operand& carried,
                         const Operand& delivered) {
    request.require_type(carried, Among<i32, u32, i64, u64, f32, f64>{});
    request.require_same_shape(carried, from);
    check_sorted(request, carried, delivered);
    request.require_apart(to, carried);
    for (const Operand* other : {&from, &to}) request.require_apart(delivered, *other);
}

}  // namespace cubex_ops
