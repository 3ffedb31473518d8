// Gathers and scatters around a product, the choice of forms, and a kernel that leaves all to the generator.
#include <catch2/generators/catch_generators.hpp>

#include "products.cubex.hpp"
#include "reference.hpp"
#include "runtime/refusal.hpp"

namespace {

template <class T>
double product_at(const test::Matrix<cubex::f16>& a, const test::Matrix<T>& b, std::size_t i, std::size_t j) {
    return test::sum_over(a.columns, [&](std::size_t k) { return a(i, k) * b(k, j); });
}

}  // namespace

TEST_CASE("a product gathers its rows and scatters its results, into any tensor") {
    // Fewer steps than the ring has stages, and more.
    const std::size_t depth = GENERATE(8U, 200U);
    const std::size_t columns = GENERATE(24U, 32U);
    test::Matrix<cubex::f16> a(56, depth, 1, false, 8);
    test::Matrix<cubex::f16> b(depth, 32, 2);
    test::Matrix<float> c(168, columns, 3, columns == 32, GENERATE(0U, 3U));
    products::spread(test::stream(), a.tensor(), b.tensor(), 3, c.tensor());
    CHECK(c.difference([&](std::size_t i, std::size_t j) { return product_at(a, b, (i ^ 5) / 3, j); }) ==
          test::no_difference);
}

TEST_CASE("the cubes of a cluster may each work out an operand from the same loads") {
    test::Matrix<cubex::f16> a(150, 136, 1);
    test::Matrix<float> b(136, 32, 2);
    test::Matrix<float> c(150, 32, 3);
    products::dequantise(test::stream(), a.tensor(), b.tensor(), c.tensor());
    CHECK(c.difference([&](std::size_t i, std::size_t j) { return product_at(a, b, i, j); }) == test::no_difference);
}

TEST_CASE("aligned operands keep their form beside an output that is not") {
    test::Matrix<cubex::f16> a(70, 40, 1);
    test::Matrix<cubex::f16> b(40, 72, 2);
    test::Matrix<cubex::f16> c(70, GENERATE(72U, 67U), 3, GENERATE(false, true), 1);
    products::with_ragged(test::stream(), a.tensor(), b.tensor(), c.tensor());
    CHECK(c.difference([&](std::size_t i, std::size_t j) { return product_at(a, b, i, j); }, 1e-3) ==
          test::no_difference);
}

TEST_CASE("a GPU has only the forms that the schedule asks for") {
    if (!test::device().properties().is_gpu && !test::runs_cuda_forms())
        SKIP("a processor's one form takes any tensors");
    test::Matrix<cubex::f16> a(8, 8, 1, true);
    test::Matrix<cubex::f16> c(8, 8, 2);
    CHECK_REFUSED(products::by_rows(test::stream(), a.tensor(), a.tensor(), c.tensor()),
                  no_variant,
                  "a stride of 1 on axis 1");
}

TEST_CASE("attention in large tiles needs no schedule") {
    if (test::device().name().starts_with("llvmpipe")) SKIP("lavapipe takes minutes to compile it");
    constexpr std::size_t keys = 150;
    test::Matrix<cubex::bf16> q(20, 16, 1);
    test::Matrix<cubex::bf16> k(keys, 16, 2);
    test::Matrix<cubex::bf16> v(keys, 16, 3);
    test::Matrix<cubex::bf16> o(20, 16, 4);
    products::attend(test::stream(), q.heads(1), k.heads(1), v.heads(1), 0.5F, o.heads(1));
    const auto weight = [&](std::size_t i, std::size_t key) {
        return std::exp(0.5 * test::sum_over(16, [&](std::size_t d) { return q(i, d) * k(key, d); }));
    };
    const auto wanted = [&](std::size_t i, std::size_t j) {
        return test::sum_over(keys, [&](std::size_t key) { return weight(i, key) * v(key, j); }) /
               test::sum_over(keys, [&](std::size_t key) { return weight(i, key); });
    };
    CHECK(o.difference(wanted, 8e-3) == test::no_difference);
}
