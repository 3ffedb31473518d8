// The body of `steps` runs on the host, and a kernel only stores what it found.
#include "../kernels.hpp"

using namespace operations;

using Words = Line<u64, host_batch>;

constexpr auto store = kernel([](Scalar<"found", Words> found, Out<"words", u64> words) {
    return over(words.len(), [=](auto i) { return words[i] = found[i]; });
});

template <class T, class Batch = Line<Stored<T>, host_batch>>
constexpr auto on_host = steps([](Scalar<"row", u32> row, Scalar<"xs", Batch> xs, Scalar<"ys", Batch> ys,
                                  Scalar<"zs", Batch> zs, Out<"words", u64> words) {
    return let(var(empty<Words>()), var<u64>(0_c), [=](auto found, auto result) {
        return block(for_(range(lit<host_batch>),
                          [=](auto i) {
                              return block(compute<T, Share::all>(row, xs[i], ys[i], zs[i], result), found[i] = result);
                          }),
                     launch(store, found, words));
    });
});

constexpr auto typed = variants(types<bool, i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64, e4m3, e5m2>,
                                []<class T> { return on_host<T>; });

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("typed", typed), launcher("positions", on_host<usize>, on_host<isize>));
}
