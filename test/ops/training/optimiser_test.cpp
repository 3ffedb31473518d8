// AdamW and clipping, beside their definitions in f64.
#include <cmath>

#include "ops/cases.hpp"
#include "runtime/refusal.hpp"

using namespace test;
namespace ops = cubex::ops;

#define REFUSED(call, words) CHECK_REFUSED(ops::call, invalid_argument, words)

namespace {

struct Trained {
    Trained(Elem elem, std::size_t size, Layout layout)
        : weights(Array::random(Elem::f32, {size}, layout, -1, 1, 1)),
          gradient(Array::random(elem, {size}, layout, -1, 1, 2)),
          means(Array::random(Elem::f32, {size}, layout, -0.1, 0.1, 3)),
          squares(Array::random(Elem::f32, {size}, layout, 0, 0.01, 4)),
          copy(elem == Elem::f16 ? elem : Elem::bf16, {size}, layout) {}

    Array weights, gradient, means, squares, copy;
};

std::vector<Trained> make_model(Elem elem, Layout layout) {
    std::vector<Trained> model;
    for (const std::size_t size : {5U, 0U, 1024U, 1U, 4099U, 64U}) model.emplace_back(elem, size, layout);
    return model;
}

double norm_of(const std::vector<Trained>& model) {
    double sum = 0;
    for (const Trained& one : model) {
        for (const double slope : one.gradient.values()) sum += slope * slope;
    }
    return std::sqrt(sum);
}

}  // namespace

TEST_CASE("gradients are clipped by the norm of them all") {
    for (const Elem elem : {Elem::f32, Elem::bf16}) {
        const auto model = make_model(elem, elem == Elem::f32 ? Layout::shifted : Layout::dense);
        std::vector<ops::Output> gradients;
        gradients.reserve(model.size());
        for (const Trained& one : model) gradients.push_back(one.gradient);
        const Array norm(Elem::f32, {1});
        const double before = norm_of(model);
        ops::gradient_norm(stream(), std::vector<ops::Input>(gradients.begin(), gradients.end()), norm);
        CHECK_NEAR(norm.values(), {before}, 1e-5);
        ops::clip_gradients(stream(), gradients, norm, 1000);
        CHECK(norm_of(model) == before);
        ops::clip_gradients(stream(), gradients, norm, 2);
        CHECK_NEAR({norm_of(model)}, {2}, 1e-3);
        ops::gradient_norm(stream(), {}, norm);
        CHECK_EXACT(norm, {0});
    }
}

TEST_CASE("a step of AdamW") {
    for (const Elem elem : {Elem::f32, Elem::bf16, Elem::f16}) {
        const auto model = make_model(elem, elem == Elem::f16 ? Layout::shifted : Layout::dense);
        const double factor = elem == Elem::f32 ? 1 : 0.25;
        std::vector<ops::Parameter> parameters;
        std::vector<std::array<Numbers, 3>> expected;
        for (const Trained& one : model) {
            const bool decays = parameters.size() % 2 == 0;
            parameters.push_back({one.weights, ops::Output(one.gradient), one.means, one.squares, {}, decays});
            if (parameters.size() != 3) parameters.back().copy = ops::Output(one.copy);
            auto& [weights, means, squares] =
                expected.emplace_back(std::array{one.weights.values(), one.means.values(), one.squares.values()});
            const Numbers slopes = one.gradient.values();
            for (std::size_t i = 0; i < slopes.size(); ++i) {
                means[i] = 0.9 * means[i] + 0.1 * factor * slopes[i];
                squares[i] = 0.99 * squares[i] + 0.01 * std::pow(factor * slopes[i], 2);
                weights[i] = weights[i] * (decays ? 0.95 : 1) -
                             0.1 * means[i] / (1 - 0.729) / (std::sqrt(squares[i] / (1 - 0.970299)) + 1e-8);
            }
        }
        ops::AdamOptions options{.rate = 0.1, .betas = {0.9, 0.99}, .decay = 0.5, .most_norm = 2};
        for (const double size : {not_a_number, infinity, 8.0}) {
            const Array norm(Elem::f32, {1}, Layout::dense, {size});
            options.norm = size == 8 && factor == 1 ? std::nullopt : std::optional<ops::Input>(ops::Output(norm));
            ops::adamw(stream(), parameters, 3, options);
        }
        for (std::size_t i = 0; i < model.size(); ++i) {
            CHECK_NEAR(model[i].weights.values(), expected[i][0], 1e-5, 1);
            CHECK_NEAR(model[i].means.values(), expected[i][1], 1e-5, 0.1);
            CHECK_NEAR(model[i].squares.values(), expected[i][2], 1e-5);
            if (i == 2)
                CHECK(model[i].copy.is_untouched());
            else
                CHECK_NEAR(model[i].copy.values(), expected[i][0], precision(Elem::bf16), 0.01);
        }
    }
}

TEST_CASE("what an optimiser refuses") {
    const Trained one(Elem::f32, 4, Layout::dense), other(Elem::bf16, 5, Layout::dense),
        spaced(Elem::f32, 4, Layout::spaced);
    const cubex::Stream s = stream();
    const auto with = [&](const Array& gradient) {
        return ops::Parameter{one.weights, ops::Output(gradient), one.means, one.squares};
    };
    const Numbers before = one.weights.values();
    REFUSED(adamw(s, std::array{with(one.gradient)}, 0), "count from 1");
    REFUSED(adamw(s, std::array{with(one.gradient)}, 1, {.betas = {1, 0.9}}), "betas[0] is 1");
    REFUSED(adamw(s, std::array{with(other.gradient)}, 1), "parameter 0 has 4 weights and 5 gradients");
    REFUSED(adamw(s, std::array{with(spaced.gradient)}, 1), "gradients[0] [4] must be contiguous");
    REFUSED(adamw(s, std::array{with(one.gradient), with(other.gradient)}, 1), "gradients[1]");
    REFUSED(adamw(s, std::array{with(one.gradient), with(one.gradient)}, 1), "overlap");
    CHECK_EXACT(one.weights, before);
}
