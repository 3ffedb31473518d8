// Runs of equal keys.
#include "cubex_ops_runs.cubex.hpp"
#include "segments/checks.hpp"
#include "segments/types.hpp"

namespace cubex_ops_runs {
void unique(), sum_by_key();
}  // namespace cubex_ops_runs

namespace cubex::ops {
namespace {

using namespace cubex_ops;

struct Runs {
    Runs(const Request& request, const Input& given, const Output& unique_keys, const Output& number)
        : keys(request.take_vector("keys", given)),
          kept(request.take_vector("unique_keys", unique_keys)),
          count(request.take("count", number)) {
        request.require_same_type(keys, kept);
        request.require_type(count, {ElementType::u64});
        if (count.size() != 1) request.refuse(count.describe(), " must have one element");
        require_countable(request, keys);
        request.require_apart(kept, keys);
        for (const Operand* other : {&keys, &kept}) request.require_apart(count, *other);
    }

    const Operand keys;
    const Operand kept;
    const Operand count;
};

}  // namespace

void unique(const Stream& stream, const Input& keys, const Output& unique_keys, const Output& count) {
    const Request request("unique", stream);
    const Runs runs(request, keys, unique_keys, count);
    request.require_type(runs.keys, ordered);
    request.with_type(run_keys, without_sign(runs.keys.type), [&]<class K> {
        cubex_ops_runs::unique(stream, runs.keys.storage<const K>(), runs.kept.storage<K>(), runs.count.storage<u64>());
    });
}

void sum_by_key(const Stream& stream, const Input& keys, const Input& values, const Output& unique_keys,
                const Output& sums, const Output& count) {
    const Request request("sum_by_key", stream);
    const Runs runs(request, keys, unique_keys, count);
    const Operand terms = request.take_vector("values", values);
    const Operand totals = request.take_vector("sums", sums);
    request.require_type(runs.keys, index_types);
    request.require_type(terms, ordered);
    request.require_same_type(terms, totals);
    request.require_same_shape(terms, runs.keys);
    for (const Operand* other : {&runs.keys, &runs.kept, &runs.count, &terms}) request.require_apart(totals, *other);
    for (const Operand* output : {&runs.kept, &runs.count}) request.require_apart(*output, terms);
    request.with_type(index_bits, as_bits(runs.keys.type), [&]<class K> {
        request.with_type(summable, without_sign(terms.type), [&]<class T> {
            cubex_ops_runs::sum_by_key(stream,
                                       runs.keys.storage<const K>(),
                                       terms.storage<const T>(),
                                       runs.kept.storage<K>(),
                                       totals.storage<T>(),
                                       runs.count.storage<u64>());
        });
    });
}

}  // namespace cubex::ops
