#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

constexpr auto count_from = kernel([](Scalar<"first", f32> first, Out<"values", f32> values) {
    Let<"i", usize> i;
    return over(i, values.len(), values[i] = first + cast<f32>(i % 1024_c));
});

constexpr auto divide = kernel([](Scalar<"divisor", f32> divisor, Out<"values", f32> values) {
    Let<"i", usize> i;
    return over(i, values.len(), values[i] /= divisor);
});

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("count_from", count_from), launcher("divide", divide));
}
