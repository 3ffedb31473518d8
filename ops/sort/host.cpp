// Sorts.

#include "cubex_ops_sorts.cubex.hpp"
#include "sort/operands.hpp"

namespace cubex_ops_sorts {
void sort(), sort_pairs();
}  // namespace cubex_ops_sorts

namespace cubex::ops {

using namespace cubex_ops;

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
    check_values(request, from, to, carried, delivered);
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
