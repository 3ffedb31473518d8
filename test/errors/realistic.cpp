// Mistakes deep in a whole kernel, where long types and further errors would bury the message.

#ifdef SOFTMAX_RAW_NUMBER
// says: cubex: a C++ number cannot enter a kernel
constexpr auto softmax = kernel(cube<256>, [](InTensor<"x", f32, 2> x, OutTensor<"y", f32, 2> y) {
    return over_cubes(x.shape(0_c), [=](auto row) {
        auto columns = range(unit_pos, x.shape(1_c), cube_dim);
        return let(var(limits<f32>::neg_infinity), var<f32>(0_c), [=](auto peak, auto total) {
            return block(for_(columns, [=](auto c) { return peak = max(peak, x(row, c)); }),
                         peak = cube_max(peak),
                         for_(columns, [=](auto c) { return total += exp(x(row, c) - peak) * 0.5f; }),  // here
                         total = cube_sum(total),
                         for_(columns, [=](auto c) { return y(row, c) = exp(x(row, c) - peak) / total; }));
        });
    });
});
int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("softmax", softmax)); }
#endif

#ifdef SOFTMAX_NAMED_READ
// says: cubex: `auto` names a recipe, not a value
constexpr auto softmax = kernel(cube<256>, [](InTensor<"x", f32, 2> x, OutTensor<"y", f32, 2> y) {
    return over_cubes(x.shape(0_c), [=](auto row) {
        auto columns = range(unit_pos, x.shape(1_c), cube_dim);
        return let(var(limits<f32>::neg_infinity), var<f32>(0_c), [=](auto peak, auto total) {
            return for_(columns, [=](auto c) {
                auto weight = exp(x(row, c) - peak) / (total + x(row, 0_c));
                return y(row, c) = weight;  // here
            });
        });
    });
});
int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("softmax", softmax)); }
#endif

#ifdef SOFTMAX_STATEMENT_DROPPED
// says: cubex: a statement does nothing until it is returned or put in block()
constexpr auto softmax = kernel(cube<256>, [](InTensor<"x", f32, 2> x, OutTensor<"y", f32, 2> y) {
    return over_cubes(x.shape(0_c), [=](auto row) {
        auto columns = range(unit_pos, x.shape(1_c), cube_dim);
        return let(var(limits<f32>::neg_infinity), var<f32>(0_c), [=](auto peak, auto total) {
            return for_(columns, [=](auto c) {
                total += exp(x(row, c) - peak) / (total + x(row, 0_c));  // here
                return y(row, c) = total;
            });
        });
    });
});
int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("softmax", softmax)); }
#endif

#ifdef SOFTMAX_CPP_IF
// says: cubex: C++'s `if`, `?:` and loops cannot see a kernel's values
constexpr auto softmax = kernel(cube<256>, [](InTensor<"x", f32, 2> x, OutTensor<"y", f32, 2> y) {
    return over_cubes(x.shape(0_c), [=](auto row) {
        auto columns = range(unit_pos, x.shape(1_c), cube_dim);
        return let(var(limits<f32>::neg_infinity), var<f32>(0_c), [=](auto peak, auto total) {
            return for_(columns, [=](auto c) {
                if (exp(x(row, c) - peak) > total * x(row, 0_c)) return y(row, c) = total;  // here
                return y(row, c) = total;
            });
        });
    });
});
int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("softmax", softmax)); }
#endif
