// A sort along an axis, whose rows are segments.
#include "common/along.hpp"
#include "cubex_ops_segment_sorts.cubex.hpp"
#include "segments/checks.hpp"
#include "sort/operands.hpp"

namespace cubex_ops_segment_sorts {
void as_segments(), as_rows();
}  // namespace cubex_ops_segment_sorts

namespace cubex::ops {

using namespace cubex_ops;

void argsort(const Stream& stream, const Input& input, int axis, const Output& sorted, const Output& indices,
             SortOrder order) {
    const Request request("argsort", stream);
    const Operand from = request.take("input", input);
    const Operand to = request.take_output("sorted", sorted);
    const Operand found = request.take_output("indices", indices);
    const std::size_t along = request.axis_of(from, axis);
    request.require_type(from, sortable);
    request.require_same_type(from, to);
    request.require_type(found, Among<i64>{});
    for (const Operand& one : {to, found}) request.require_same_shape(one, from);
    request.require_apart(to, from, true);
    for (const Operand& other : {from, to}) request.require_apart(found, other);
    if (from.size() == 0) return;
    require_countable(request, from, from.size() / from.shape[along] + 1);

    request.with_type(key_bits, as_bits(from.type), [&]<class K> {
        const Masks<K> masks(request, from.type, order);
        const Along<3> all(along, {&from, &to, &found});
        const std::size_t count = from.size() / all.parts();
        Buffer<K> keys = stream.allocate<K>(count);
        Buffer<u32> places = stream.allocate<u32>(count);
        Buffer<u32> offsets = stream.allocate<u32>(count / from.shape[along] + 1);
        for (std::size_t part = 0; part < all.parts(); ++part) {
            cubex_ops_segment_sorts::as_segments(stream, all.rows<const K>(0, part), keys, places, offsets);
            cubex_ops_segment_sorts::sort_pairs(stream,
                                                keys,
                                                View<const u32>(places),
                                                offsets,
                                                keys,
                                                places,
                                                masks.always,
                                                masks.if_negative,
                                                masks.nans,
                                                masks.last);
            cubex_ops_segment_sorts::as_rows(stream, keys, places, all.rows<K>(1, part), all.rows<i64>(2, part));
        }
    });
}

}  // namespace cubex::ops
