// Segments that are given by offsets.
#include "cubex_ops_segment_sorts.cubex.hpp"
#include "cubex_ops_segments.cubex.hpp"
#include "segments/checks.hpp"
#include "segments/types.hpp"
#include "sort/operands.hpp"

namespace cubex_ops_segments {
void sum(), scan(), extreme(), product();
}  // namespace cubex_ops_segments
namespace cubex_ops_segment_sorts {
void sort(), sort_pairs();
}  // namespace cubex_ops_segment_sorts

namespace cubex::ops {
namespace {

using namespace cubex_ops;

class Segments {
public:
    Segments(const Request& request, const char* name, const Input& elements, const Input& given, const Output& result,
             const char* result_name = "output")
        : values(request.take_vector(name, elements)),
          offsets(request.take_vector("offsets", given)),
          output(request.take_vector(result_name, result)),
          request_(request) {
        request.require_type(offsets, index_types);
        request.require_same_type(values, output);
        if (offsets.size() == 0)
            request.refuse("offsets is empty, and must have one more element than there are segments");
        require_countable(request, values, offsets.size());
        request.require_apart(output, offsets);
    }

    void require_one_result_each() const {
        request_.require_shape(output, std::array{offsets.size() - 1}, offsets);
        request_.require_apart(output, values);
    }

    // One that does not fit 32 bits is past any end, and stays so.
    [[nodiscard]] View<const u32> narrow_offsets() {
        if (element_bytes(offsets.type) == 4) return offsets.storage<const u32>();
        narrowed_ = request_.stream.allocate<u32>(offsets.size());
        cubex_ops_segments::narrow(request_.stream, offsets.storage<const u64>(), *narrowed_);
        return *narrowed_;
    }

    const Operand values;
    const Operand offsets;
    const Operand output;

private:
    const Request& request_;
    std::optional<Buffer<u32>> narrowed_;
};

enum class Reduction : u8 { sum, min, max };

void reduce_segments(const Request& request, const Input& values, const Input& offsets, const Output& output,
                     Reduction kind) {
    Segments all(request, "values", values, offsets, output);
    request.require_type(all.values, ordered);
    all.require_one_result_each();
    request.with_type(summable, without_sign(all.values.type), [&]<class T> {
        const View<const T> from = all.values.storage<const T>();
        const View<T> to = all.output.storage<T>();
        if (kind == Reduction::sum) return cubex_ops_segments::sum(request.stream, from, all.narrow_offsets(), to);
        cubex_ops_segments::extreme(request.stream,
                                    from,
                                    all.narrow_offsets(),
                                    to,
                                    flip_for<T>(all.values.type, kind == Reduction::min));
    });
}

void scan_segments(const Request& request, const Input& values, const Input& offsets, const Output& output,
                   bool exclusive) {
    Segments all(request, "values", values, offsets, output);
    request.require_type(all.values, ordered);
    request.require_same_shape(all.output, all.values);
    request.require_apart(all.output, all.values, true);
    request.with_type(summable, without_sign(all.values.type), [&]<class T> {
        cubex_ops_segments::scan(request.stream,
                                 all.values.storage<const T>(),
                                 all.narrow_offsets(),
                                 all.output.storage<T>(),
                                 exclusive);
    });
}

}  // namespace

void segmented_sum(const Stream& stream, const Input& values, const Input& offsets, const Output& output) {
    reduce_segments({"segmented_sum", stream}, values, offsets, output, Reduction::sum);
}

void segmented_min(const Stream& stream, const Input& values, const Input& offsets, const Output& output) {
    reduce_segments({"segmented_min", stream}, values, offsets, output, Reduction::min);
}

void segmented_max(const Stream& stream, const Input& values, const Input& offsets, const Output& output) {
    reduce_segments({"segmented_max", stream}, values, offsets, output, Reduction::max);
}

void segmented_inclusive_sum(const Stream& stream, const Input& values, const Input& offsets, const Output& output) {
    scan_segments({"segmented_inclusive_sum", stream}, values, offsets, output, false);
}

void segmented_exclusive_sum(const Stream& stream, const Input& values, const Input& offsets, const Output& output) {
    scan_segments({"segmented_exclusive_sum", stream}, values, offsets, output, true);
}

void segmented_sort(const Stream& stream, const Input& keys, const Input& offsets, const Output& sorted_keys,
                    SortOrder order) {
    const Request request("segmented_sort", stream);
    Segments all(request, "keys", keys, offsets, sorted_keys, "sorted_keys");
    check_keys(request, all.values, all.output);
    request.with_type(key_bits, as_bits(all.values.type), [&]<class K> {
        const Masks<K> masks(request, all.values.type, order);
        cubex_ops_segment_sorts::sort(stream,
                                      all.values.storage<const K>(),
                                      all.narrow_offsets(),
                                      all.output.storage<K>(),
                                      masks.always,
                                      masks.if_negative,
                                      masks.nans,
                                      masks.last);
    });
}

void segmented_sort_pairs(const Stream& stream, const Input& keys, const Input& values, const Input& offsets,
                          const Output& sorted_keys, const Output& sorted_values, SortOrder order) {
    const Request request("segmented_sort_pairs", stream);
    Segments all(request, "keys", keys, offsets, sorted_keys, "sorted_keys");
    const Operand carried = request.take_vector("values", values);
    const Operand delivered = request.take_vector("sorted_values", sorted_values);
    check_keys(request, all.values, all.output);
    check_values(request, all.values, all.output, carried, delivered);
    request.require_apart(delivered, all.offsets);
    request.with_type(key_bits, as_bits(all.values.type), [&]<class K> {
        request.with_type(value_bits, as_bits(carried.type), [&]<class V> {
            const Masks<K> masks(request, all.values.type, order);
            cubex_ops_segment_sorts::sort_pairs(stream,
                                                all.values.storage<const K>(),
                                                carried.storage<const V>(),
                                                all.narrow_offsets(),
                                                all.output.storage<K>(),
                                                delivered.storage<V>(),
                                                masks.always,
                                                masks.if_negative,
                                                masks.nans,
                                                masks.last);
        });
    });
}

void csr_matvec(const Stream& stream, const Input& offsets, const Input& columns, const Input& values, const Input& x,
                const Output& y) {
    const Request request("csr_matvec", stream);
    const Segments rows(request, "values", values, offsets, y, "y");
    const Operand places = request.take_vector("columns", columns);
    const Operand vector = request.take_vector("x", x);
    request.require_type(rows.values, sparse_values);
    request.require_same_type(rows.values, vector);
    request.require_same_type(rows.offsets, places);
    request.require_same_shape(places, rows.values);
    rows.require_one_result_each();
    for (const Operand* other : {&places, &vector}) request.require_apart(rows.output, *other);
    // A negative column must stay outside it.
    const std::size_t reach = places.type == ElementType::i32 ? std::size_t{1} << 31 : std::size_t{0xFFFF'FFFF};
    if (vector.size() > reach)
        request.refuse(vector.describe(), " is too long for columns of ", element_name(places.type));
    request.with_type(built(sparse_values), vector.type, [&]<class T> {
        request.with_type(index_bits, as_bits(places.type), [&]<class Index> {
            cubex_ops_segments::product(stream,
                                        rows.offsets.storage<const Index>(),
                                        places.storage<const Index>(),
                                        rows.values.storage<const T>(),
                                        vector.storage<const T>(),
                                        rows.output.storage<T>());
        });
    });
}

}  // namespace cubex::ops
