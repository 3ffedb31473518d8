// Sorts.

#include <limits>
#include "common/layout.hpp"
#include "common/numbers.hpp"
#include "cubex_ops_sorts.cubex.hpp"
#include "sort/key_bits.hpp"

namespace cubex_ops_sorts {
void sort(), sort_pairs();
}  // namespace cubex_ops_sorts

namespace cubex::ops {
namespace {

using namespace cubex_ops;

// What turns the bits of a number into a key.
template <class K> struct Masks {
    Masks(const Request& request, ElementType type, SortOrder order) {
        const bool is_float = !has_sign(type) && type != as_bits(type);
        constexpr K top = K{1} << (8 * sizeof(K) - 1);
        if (is_float || has_sign(type)) always = top;
        if (is_float) {
            if_negative = top - 1;
            nans = static_cast<K>(if_negative - bits_for(request, type, std::numeric_limits<long double>::infinity()));
            last = static_cast<K>(0 - 2 * nans);
        }
        if (order == SortOrder::descending) always = static_cast<K>(~always);
    }

    K always = 0;
    K if_negative = 0;
    K nans = 0;
    K last = std::numeric_limits<K>::max();
};

void check_sorted(const Request& request, const Operand& from, const Operand& to) {
    request.require_one_axis(from);
    request.require_same_type(from, to);
    request.require_same_shape(to, from);
    request.require_apart(to, from, true);
}

void check_keys(const Request& request, const Operand& from, const Operand& to) {
    request.require_type(from, Among<i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64>{});
    check_sorted(request, from, to);
    if (from.size() >> 32 != 0) request.refuse(from.describe(), " is too long: a sort takes fewer than 2^32 keys");
}

}  // namespace

void sort(const Stream& stream, const Input& keys, const Output& sorted_keys, SortOrder order) {
    const Request request("sort", stream);
    const Operand from = request.take("keys", keys);
    const Operand to = request.take_output("sorted_keys", sorted_keys);
    check_keys(request, from, to);
    request.with_type(key_bits, as_bits(from.type), [&]<class K> {
        const Masks<K> masks(request, from.type, order);
        cubex_ops_sorts::sort(stream,
                              from.typed<const K, 1>(),
                              to.typed<K, 1>(),
                              masks.always,
                              masks.if_negative,
                              masks.nans,
                              masks.last);
    });
}

void sort_pairs(const Stream& stream, const Input& keys, const Input& values, const Output& sorted_keys,
                const Output& sorted_values, SortOrder order) {
    const Request request("sort_pairs", stream);
    const Operand from = request.take("keys", keys);
    const Operand to = request.take_output("sorted_keys", sorted_keys);
    const Operand carried = request.take("values", values);
    const Operand delivered = request.take_output("sorted_values", sorted_values);
    check_keys(request, from, to);
    request.require_type(carried, Among<i32, u32, i64, u64, f32, f64>{});
    request.require_same_shape(carried, from);
    check_sorted(request, carried, delivered);
    request.require_apart(to, carried);
    for (const Operand* other : {&from, &to}) request.require_apart(delivered, *other);
    request.with_type(key_bits, as_bits(from.type), [&]<class K> {
        request.with_type(value_bits, as_bits(carried.type), [&]<class V> {
            const Masks<K> masks(request, from.type, order);
            cubex_ops_sorts::sort_pairs(stream,
                                        from.typed<const K, 1>(),
                                        carried.typed<const V, 1>(),
                                        to.typed<K, 1>(),
                                        delivered.typed<V, 1>(),
                                        masks.always,
                                        masks.if_negative,
                                        masks.nans,
                                        masks.last);
        });
    });
}

}  // namespace cubex::ops
