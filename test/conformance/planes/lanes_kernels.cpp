// Every plane operation, among all units of a cube or among chosen ones.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

template <class Table, class... Values> constexpr auto store_column(Table table, Values... values) {
    return [&]<int... row>(std::integer_sequence<int, row...>) {
        return block(table[lit<row> * cube_dim + unit_pos] = std::move(values)...);
    }(std::make_integer_sequence<int, sizeof...(Values)>{});
}

template <bool whole, class Active, class Body> constexpr auto among(Active active, Body body) {
    if constexpr (whole) {
        return body;
    } else {
        return if_(active[unit_pos], std::move(body));
    }
}

template <class T, bool whole>
constexpr auto numbers = [](In<"active", bool> active, In<"terms", T> terms, In<"factors", T> factors,
                            In<"sources", u32> sources, Scalar<"k", u32> k, Out<"y", T> y) {
    return among<whole>(active, let(terms[unit_pos], factors[unit_pos], [=](auto x, auto f) {
                            return store_column(y,
                                                plane_sum(x),
                                                plane_min(x),
                                                plane_max(x),
                                                plane_inclusive_sum(x),
                                                plane_exclusive_sum(x),
                                                plane_prod(f),
                                                plane_inclusive_prod(f),
                                                plane_exclusive_prod(f),
                                                plane_broadcast_first(x),
                                                plane_broadcast(x, k),
                                                plane_shuffle(x, sources[unit_pos]),
                                                plane_shuffle_xor(x, k),
                                                plane_shuffle_up(x, k),
                                                plane_shuffle_down(x, k));
                        }));
};
template <class T> constexpr auto whole_numbers = kernel(cube<128>, numbers<T, true>);
template <class T> constexpr auto some_numbers = kernel(numbers<T, false>);

template <bool whole>
constexpr auto votes = [](In<"active", bool> active, In<"ayes", bool> ayes, Out<"y", u32> y) {
    return among<whole>(active, let(ayes[unit_pos], plane_ballot(ayes[unit_pos]), [=](auto aye, auto ballot) {
                            return store_column(y,
                                                cast<u32>(plane_elect()),
                                                cast<u32>(plane_all(aye)),
                                                cast<u32>(plane_any(aye)),
                                                ballot_count(ballot),
                                                ballot_rank(ballot),
                                                cast<u32>(plane_broadcast_first(tuple(cast<f64>(unit_pos), aye))[1_c]),
                                                ballot[0_c],
                                                ballot[1_c],
                                                ballot[2_c],
                                                ballot[3_c]);
                        }));
};

template <class T>
constexpr auto extremes = kernel([](In<"x", T> x, Out<"y", T> y) {
    return let(x[unit_pos],
               [=](auto v) { return store_column(y, plane_min(v), plane_max(v), cube_min(v), cube_max(v)); });
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("whole", whole_numbers<i32>, whole_numbers<f32>, whole_numbers<u64>, whole_numbers<Line<i16, 4>>),
        launcher("some",
                 some_numbers<u8>,
                 some_numbers<i32>,
                 some_numbers<u32>,
                 some_numbers<i64>,
                 some_numbers<Line<f16, 2>>,
                 some_numbers<f64>),
        launcher("extremes", extremes<f16>, extremes<bf16>, extremes<f32>, extremes<f64>),
        launcher("whole_votes", kernel(cube<128>, votes<true>)),
        launcher("some_votes", kernel(votes<false>)));
}
