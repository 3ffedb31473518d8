// A kernel can print and assert on any device, and can be exported to report what it reads out of bounds.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

constexpr auto gather = kernel([](In<"values", f32> values, In<"indices", i32> indices, Out<"found", f32> found) {
    Let<"i", usize> i;
    return over(i, indices.len(),
        if_(i == 0_c, print_<"gathering {} of {}">(indices.len(), values.len())),
        assert_<"index {} is negative">(indices[i] >= 0_c, i),
        found[i] = values[indices[i]]);
});

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("gather", gather), launcher("gather_strictly", report_bounds(gather)));
}
