#include <cubex/generate.hpp>
#include <cubex/lang.hpp>
#include <numbers>

using namespace cubex::lang;

constexpr auto gelu = fn([](auto x) { return x * (erf(x / lit<std::numbers::sqrt2>) + 1_c) / 2_c; });

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("gelu", map<f32>(gelu), map<bf16>(gelu), map<f16>(gelu)));
}
