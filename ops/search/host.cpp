// Binary search.
#include "common/request.hpp"
#include "cubex_ops_search.cubex.hpp"

namespace cubex_ops_search {
void search();
}  // namespace cubex_ops_search

namespace cubex::ops {
namespace {

using namespace cubex_ops;

void search(const Request& request, const Input& sorted, const Input& values, const Output& places, bool upper) {
    const Operand among = request.take_vector("sorted", sorted);
    const Operand sought = request.take_vector("values", values);
    const Operand found = request.take_vector("places", places);
    request.require_type(among, ordered);
    request.require_same_type(among, sought);
    request.require_type(found, index_types);
    request.require_same_shape(found, sought);
    for (const Operand* other : {&among, &sought}) request.require_apart(found, *other);
    if (among.size() >> (8 * element_bytes(found.type) - 1) != 0)
        request.refuse(among.describe(), " is too long for places of ", element_name(found.type));
    request.with_type(built(ordered), among.type, [&]<class T> {
        request.with_type(index_bits, as_bits(found.type), [&]<class Index> {
            cubex_ops_search::search(request.stream,
                                     among.storage<const T>(),
                                     sought.storage<const T>(),
                                     found.storage<Index>(),
                                     upper);
        });
    });
}

}  // namespace

void lower_bound(const Stream& stream, const Input& sorted, const Input& values, const Output& places) {
    search({"lower_bound", stream}, sorted, values, places, false);
}

void upper_bound(const Stream& stream, const Input& sorted, const Input& values, const Output& places) {
    search({"upper_bound", stream}, sorted, values, places, true);
}

}  // namespace cubex::ops
