// What a stored tuning result's digest does not see.
#include <boost/hana/adapt_struct.hpp>

#include "front/common.hpp"
#include "ir/tree.hpp"

namespace front_test {
struct Interval {
    f32 low, high;
};
}  // namespace front_test
BOOST_HANA_ADAPT_STRUCT(front_test::Interval, low, high);

namespace front_test {

constexpr auto low = member<&Interval::low>;
constexpr auto high = member<&Interval::high>;

template <class A, class B> constexpr auto sum_of(A a, B b) {
    return make<Interval>(a[low] + b[low], a[high] + b[high]);
}
template <class A, class B> constexpr auto product_of(A a, B b) {
    return let(std::move(a), std::move(b), [](auto x, auto y) {
        return make<Interval>(x[low] * y[low], x[high] * y[high]);
    });
}
template <class A, class B> constexpr auto add_to(A a, B b) { return a = sum_of(a, b); }

constexpr auto operator+(Of<Interval> auto a, Of<Interval> auto b) { return sum_of(a, b); }
constexpr auto operator*(Of<Interval> auto a, Of<Interval> auto b) { return product_of(std::move(a), std::move(b)); }
constexpr auto operator+=(Of<Interval> auto a, Of<Interval> auto b) { return add_to(a, b); }

namespace {

template <class K> u64 digest_of(K k) {
    return cubex::detail::gen::digest(cubex::detail::gen::parse(launcher("k", k).kernels[0].tokens));
}

TEST_CASE("an operator on structs has the digest of its body") {
    constexpr auto by_operators = kernel([](In<"x", Interval> x, Out<"y", Interval> y) {
        return over(y.len(), [=](auto i) {
            return let(var(x[i] + x[0_c]), [=](auto v) {
                return block(v += x[i] * x[1_c], y[i] = y[i] * (x[i] * v) * (v + (x[2_c] + x[i])));
            });
        });
    });
    constexpr auto by_bodies = kernel([](In<"x", Interval> x, Out<"y", Interval> y) {
        return over(y.len(), [=](auto i) {
            return let(var(sum_of(x[i], x[0_c])), [=](auto v) {
                return block(add_to(v, product_of(x[i], x[1_c])),
                             y[i] = product_of(product_of(y[i], product_of(x[i], v)), sum_of(v, sum_of(x[2_c], x[i]))));
            });
        });
    });
    STATIC_REQUIRE(!same_type(by_operators, by_bodies));
    CHECK(digest_of(by_operators) == digest_of(by_bodies));
}

TEST_CASE("the lines of names and the names of fns are not in a digest") {
    constexpr auto here = kernel([](Out<"y", u32> y) {
        Let<"i", usize> i;
        return over(i, y.len(), y[i] = fn([](auto v) { return v + v; })(y[i]));
    });
    constexpr auto there = kernel([](Out<"y", u32> y) {
        Let<"i", usize> i;
        return over(i, y.len(), y[i] = fn<"twice">([](auto v) { return v + v; })(y[i]));
    });
    STATIC_REQUIRE(!same_type(here, there));
    CHECK(digest_of(here) == digest_of(there));
}

}  // namespace
}  // namespace front_test
