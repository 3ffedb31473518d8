// The greatest few of each row, and sampling from them.
#include <cmath>

#include "common/along.hpp"
#include "common/request.hpp"
#include "cubex_ops_top.cubex.hpp"

namespace cubex_ops_top {
void top_k(), sample_tokens();
}  // namespace cubex_ops_top

namespace cubex::ops {
namespace {

using namespace cubex_ops;

constexpr std::size_t greatest_k = 1024;

}  // namespace

void top_k(const Stream& stream, const Input& input, int axis, const Output& values, const Output& indices) {
    const Request request("top_k", stream);
    const Operand from = request.take("input", input);
    const Operand to = request.take_output("values", values);
    const Operand places = request.take_output("indices", indices);
    const std::size_t along = request.axis_of(from, axis);
    request.require_type(from, narrow_floats);
    request.require_same_type(from, to);
    request.require_type(places, Among<i64>{});
    auto shape = from.shape;
    shape[along] = to.rank == from.rank ? to.shape[along] : 1;
    request.require_shape(to, std::span(shape).first(from.rank), from);
    request.require_same_shape(places, to);
    if (shape[along] > std::min(from.shape[along], greatest_k))
        request.refuse(to.describe(),
                       " asks for too many of ",
                       from.describe(),
                       ": k is at most that extent, and ",
                       greatest_k);
    request.require_apart(to, from);
    for (const Operand& other : {from, to}) request.require_apart(places, other);
    if (to.size() == 0) return;
    request.with_type(built(narrow_floats), from.type, [&]<class T> {
        const Along<3> all(along, {&from, &to, &places});
        for (std::size_t part = 0; part < all.parts(); ++part)
            cubex_ops_top::top_k(stream, all.rows<const T>(0, part), all.rows<T>(1, part), all.rows<i64>(2, part));
    });
}

void sample_tokens(const Stream& stream, const Input& logits, const Input& counters, const Output& tokens,
                   const SamplingOptions& options) {
    const Request request("sample_tokens", stream);
    const Operand from = request.take("logits", logits);
    Operand draws = request.take("counters", counters);
    const Operand to = request.take_vector("tokens", tokens);
    request.require_type(from, narrow_floats);
    request.require_axes(from, 2, "row and token");
    for (const Operand& one : {draws, to}) request.require_type(one, Among<i32, u32>{});
    request.require_shape(to, from.extents().first(1), from);
    if (draws.rank == 1) draws.shape[1] = draws.strides[1] = 1;
    if (draws.rank > 2 || draws.shape[0] != to.size() || draws.shape[1] > 2)
        request.refuse(draws.describe(), " must have one or two for each row of ", from.describe());
    for (const Operand& other : {from, draws}) request.require_apart(to, other);
    if (from.shape[1] == 0) request.refuse(from.describe(), " has no tokens");
    const auto temperature = static_cast<f32>(options.temperature);
    if (!(temperature >= 0 && std::isfinite(temperature)))
        request.refuse("the temperature is ", show(options.temperature), ", and must be finite and not negative");
    for (const auto& [name, share] : {std::pair("top_p", options.top_p), std::pair("min_p", options.min_p)}) {
        if (!(share >= 0 && share <= 1)) request.refuse(name, " is ", show(share), ", and must be from 0 to 1");
    }
    if (options.top_k > greatest_k && options.top_k < from.shape[1])
        request.refuse("top_k is ", options.top_k, ", and must be at most ", greatest_k, ", or keep every token");
    request.with_type(built(narrow_floats), from.type, [&]<class T> {
        cubex_ops_top::sample_tokens(stream,
                                     from.typed<const T, 2>(),
                                     draws.typed<const u32, 2>(),
                                     to.storage<u32>(),
                                     temperature,
                                     options.top_k,
                                     static_cast<f32>(options.top_p),
                                     static_cast<f32>(options.min_p),
                                     {static_cast<u32>(options.seed), static_cast<u32>(options.seed >> 32)});
    });
}

}  // namespace cubex::ops
