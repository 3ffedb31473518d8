// Random numbers.
#include <bit>

#include "common/layout.hpp"
#include "common/numbers.hpp"
#include "cubex_ops_random.cubex.hpp"

namespace cubex_ops_random {
void bits(), uniform(), normal();
}  // namespace cubex_ops_random

namespace cubex::ops {
namespace {

using namespace cubex_ops;

// The greatest T that is less than `bound`.
template <class T> double greatest_below(double bound) {
    const auto nearest = static_cast<T>(bound);
    if (static_cast<double>(nearest) < bound) return static_cast<double>(nearest);
    using Bits = std::conditional_t<sizeof(T) == 2, u16, std::conditional_t<sizeof(T) == 4, u32, u64>>;
    constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);
    const auto bits = std::bit_cast<Bits>(nearest);
    return static_cast<double>(
        std::bit_cast<T>(static_cast<Bits>(static_cast<double>(nearest) > 0 ? bits - 1U : (bits | sign) + 1U)));
}

}  // namespace

void random_bits(const Stream& stream, const Output& output, Seed seed) {
    const Request request("random_bits", stream);
    const Operand to = request.take_output("output", output);
    request.require_type(to, Among<u32, i32>{});
    request.with_type(serving<wraps_alike>(Among<u32>{}), ElementType::u32, [&]<class T> {
        cubex_ops_random::bits(stream, in_order(request, {to}).tensor<T>(0), seed.key, seed.sequence, seed.offset);
    });
}

void uniform(const Stream& stream, const Output& output, Seed seed, double low, double high) {
    const Request request("uniform", stream);
    const Operand to = request.take_output("output", output);
    request.require_type(to, floats);
    request.with_type(built(floats), to.type, [&]<class T> {
        const auto first = static_cast<Real<T>>(-greatest_below<T>(std::nextafter(-low, INFINITY)));
        const auto top = static_cast<Real<T>>(greatest_below<T>(high));
        const auto width = static_cast<Real<T>>(high - first);
        if (!(low < high && first <= top) || !std::isfinite(width) ||
            !std::isfinite(static_cast<double>(static_cast<T>(low))) ||
            !std::isfinite(static_cast<double>(static_cast<T>(high))))
            request.refuse("from ",
                           show(low),
                           " to ",
                           show(high),
                           " is not a finite range that holds some ",
                           element_name(to.type));
        cubex_ops_random::uniform(stream,
                                  in_order(request, {to}).tensor<T>(0),
                                  seed.key,
                                  seed.sequence,
                                  seed.offset,
                                  first,
                                  width,
                                  top);
    });
}

void normal(const Stream& stream, const Output& output, Seed seed, double mean, double deviation) {
    const Request request("normal", stream);
    const Operand to = request.take_output("output", output);
    request.require_type(to, floats);
    if (!(deviation >= 0)) request.refuse("the deviation is ", show(deviation), ", and must be at least 0");
    request.with_type(built(floats), to.type, [&]<class T> {
        cubex_ops_random::normal(stream,
                                 in_order(request, {to}).tensor<T>(0),
                                 seed.key,
                                 seed.sequence,
                                 seed.offset,
                                 static_cast<Real<T>>(mean),
                                 static_cast<Real<T>>(deviation));
    });
}

void bernoulli(const Stream& stream, const Output& output, Seed seed, double chance) {
    const Request request("bernoulli", stream);
    const Operand to = request.take_output("output", output);
    if (!(chance >= 0 && chance <= 1)) request.refuse("the chance is ", show(chance), ", and must be from 0 to 1");
    request.with_type(sizes, as_bits(to.type), [&]<class T> {
        cubex_ops_random::bernoulli(stream,
                                    in_order(request, {to}).tensor<T>(0),
                                    seed.key,
                                    seed.sequence,
                                    seed.offset,
                                    static_cast<u64>(std::round(chance * 0x1p32)),
                                    static_cast<T>(bits_for(request, to.type, 1)));
    });
}

}  // namespace cubex::ops
