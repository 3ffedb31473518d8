// Compaction and histograms.

#include "common/layout.hpp"
#include "common/numbers.hpp"
#include "cubex_ops_counts.cubex.hpp"

namespace cubex_ops_counts {
void histogram();
}  // namespace cubex_ops_counts

namespace cubex::ops {
namespace {

using namespace cubex_ops;

// Where the order of the elements does not matter, and `counts` are to be set.
Part to_count(const Request& request, const Operand& from, const Operand& counts) {
    request.require_type(counts, {ElementType::u32});
    request.require_dense_vector(counts);
    request.require_apart(counts, from);
    return elementwise({from}).whole(request);
}

// The least number of each of these bins. A product comes before the division, so that a whole edge is exact.
template <class A> std::vector<A> edges_of(long double low, long double high, std::size_t bins) {
    std::vector<A> edges(bins);
    for (std::size_t bin = 0; bin < bins; ++bin) {
        const long double edge = low + (high - low) * static_cast<long double>(bin) / static_cast<long double>(bins);
        const auto nearest = static_cast<A>(edge);
        edges[bin] = nearest < edge ? std::nextafter(nearest, std::numeric_limits<A>::infinity()) : nearest;
    }
    return edges;
}

}  // namespace

void compact(const Stream& stream, const Input& input, const Input& mask, const Output& output, const Output& count) {
    const Request request("compact", stream);
    const Operand from = request.take("input", input);
    const Operand marks = request.broadcast(request.take("mask", mask), from);
    const Operand to = request.take_output("output", output);
    const Operand total = request.take_output("count", count);
    request.require_type(marks, {ElementType::boolean, ElementType::u8});
    request.require_same_type(from, to);
    request.require_one_axis(to);
    request.require_type(total, {ElementType::u64, ElementType::i64});
    if (total.size() != 1) request.refuse(total.describe(), " must have one element");
    for (const Operand* other : {&from, &marks, &total}) request.require_apart(to, *other);
    for (const Operand* other : {&from, &marks}) request.require_apart(total, *other);

    const Part part = in_order(request, {from, marks});
    request.with_type(sizes, as_bits(from.type), [&]<class T> {
        cubex_ops_counts::compact(stream,
                                  part.tensor<const T>(0),
                                  to.typed<T, 1>(),
                                  total.storage<u64>(),
                                  part.tensor<const u8>(1));
    });
}

void histogram(const Stream& stream, const Input& input, double low, double high, const Output& counts) {
    const Request request("histogram", stream);
    const Operand from = request.take("input", input);
    const Operand to = request.take_output("counts", counts);
    request.require_type(from, floats);
    const Part part = to_count(request, from, to);
    if (to.size() >= std::numeric_limits<u32>::max()) request.refuse(to.describe(), " has too many bins");
    request.with_type(built(floats), from.type, [&]<class T> {
        const auto first = static_cast<Real<T>>(low);
        const auto last = static_cast<Real<T>>(high);
        const auto scale = static_cast<Real<T>>(static_cast<double>(to.size()) / (high - low));
        if (!(first < last) || !std::isfinite(last - first) || !std::isfinite(scale))
            request.refuse("the bins from ", show(low), " to ", show(high), " must have a positive, finite width");
        cubex_ops_counts::histogram(stream,
                                    part.tensor<const T>(0),
                                    to.storage<u32>(),
                                    first,
                                    last,
                                    scale,
                                    static_cast<Real<T>>((first - low) * scale),
                                    stream.upload(edges_of<Real<T>>(low, high, to.size())));
    });
}

void bincount(const Stream& stream, const Input& input, const Output& counts) {
    const Request request("bincount", stream);
    const Operand from = request.take("input", input);
    const Operand to = request.take_output("counts", counts);
    request.require_type(from, Among<bool, i8, u8, i16, u16, i32, u32, i64, u64>{});
    const Part part = to_count(request, from, to);
    // The kernels take no sign, so a negative element must name no bin.
    const std::size_t reach = has_sign(from.type) ? std::size_t{1} << (8 * element_bytes(from.type) - 1) : to.size();
    const View<u32> bins = to.storage<u32>().view(0, std::min(reach, to.size()));
    request.with_type(sizes, as_bits(from.type), [&]<class T> {
        cubex_ops_counts::bincount(stream, part.tensor<const T>(0), bins);
    });
    stream.fill(to.storage<u32>().view(bins.size(), to.size() - bins.size()), 0);
}

}  // namespace cubex::ops
