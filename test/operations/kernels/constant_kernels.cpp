#include "../constants.hpp"
#include "../kernels.hpp"

using namespace operations;

// Once the trials are unrolled, their selects and their reads of tables fold away.
template <class T>
constexpr auto with_constants =
    kernel([](Scalar<"choice", u32> choice, In<"xs", T> xs, In<"ys", T> ys, In<"zs", T>, Out<"words", u64> words) {
        const auto left = table<fixed_operands<T>(false)>;
        const auto right = table<fixed_operands<T>(true)>;
        const auto run = [=](auto trial, auto given_x, auto given_y, auto result) {
            const auto both = trial < lit<both_fixed>;
            const auto only_left = (trial >= lit<right_fixed>)&(trial < lit<left_fixed>);
            const auto offer = [=](auto row, auto operands, auto value) {
                const auto chosen = (both | (operands > 1_c)) & (choice == trial * lit<trial_stride> + row);
                return result = select(chosen, std::move(value), result);
            };
            return let(select(both | only_left, left[trial], given_x),
                       select(trial < lit<right_fixed>, right[trial], select(only_left, given_y, given_x)),
                       right[trial + 1_c],
                       [=](auto x, auto y, auto z) { return rows<T, Share::single>(x, y, z, x, offer); });
        };
        return over(words.len(), [=](auto i) {
            return let(xs[i], ys[i], var<u64>(0_c), [=](auto x, auto y, auto result) {
                return block(unroll(range(lit<trials<T>>), [=](auto trial) { return run(trial, x, y, result); }),
                             words[i] = result);
            });
        });
    });

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("typed", variants(types<i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64>, []<class T> {
                     return with_constants<T>;
                 })));
}
