// Sorts.

#include <cubex/ir/float_bits.hpp>
#include <limits>
#include "cubex_ops_sorts.cubex.hpp"
#include "ops/layout.hpp"

namespace cubex::ops {
namespace {

using namespace detail::ops;

constexpr Among<u16, u32, u64> key_bits;

// What turns the bits of a number into a key.
template <class K> struct Masks {
    Masks(detail::Elem elem, SortOrder order) {
        constexpr K top = K{1} << (8 * sizeof(K) - 1);
        if (detail::is_float(elem) || detail::is_signed(elem)) always = top;
        if (detail::is_float(elem)) {
            if_negative = top - 1;
            nans = static_cast<K>(if_negative - detail::encode_float(std::numeric_limits<double>::infinity(), elem));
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
    if (from.size() >> 32 != 0) request.refuse({from.describe(), " is too long: a sort takes fewer than 2^32 keys"});
}

}  // namespace

void sort(const Stream& stream, const Input& keys, const Output& sorted_keys, SortOrder order) {
    const Request request("sort", stream);
    const Operand from = request.take("keys", keys);
    const Operand to = request.take_output("sorted_keys", sorted_keys);
    check_keys(request, from, to);
    with_type(key_bits, bits_elem(from.elem), [&]<class K> {
        const Masks<K> masks(from.elem, order);
        cubex_ops_sorts::sort(stream,
                              from.vector<const K>(),
                              to.vector<K>(),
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
    with_type(key_bits, bits_elem(from.elem), [&]<class K> {
        with_type(Among<u32, u64>{}, bits_elem(carried.elem), [&]<class V> {
            const Masks<K> masks(from.elem, order);
            cubex_ops_sorts::sort_pairs(stream,
                                        from.vector<const K>(),
                                        carried.vector<const V>(),
                                        to.vector<K>(),
                                        delivered.vector<V>(),
                                        masks.always,
                                        masks.if_negative,
                                        masks.nans,
                                        masks.last);
        });
    });
}

}  // namespace cubex::ops
