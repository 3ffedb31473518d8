// Memory that is known only at launch, used where a launch cannot know it.
#include "errors/generator/outcome.hpp"

namespace generator_errors {
namespace {

template <class T = u32, class Count> constexpr auto with_sized(Count count) {
    return let(shared_sized<T>(std::move(count)), [](auto array) { return array[0_c] = empty<T>(); });
}

TEST_CASE("the count of shared_sized depends on more than the arguments") {
    check_refused(run({launcher("k", kernel([](N n) {
                                    Let<"count", usize> count;
                                    return block(count = n.len(), with_sized(count));
                                }))}),
                  {"and count has a value only in the kernel", "shared_sized<u32>(count)"});
    check_refused(run({launcher("k", kernel([](N n) { return over(n.len(), [](auto i) { return with_sized(i); }); }))}),
                  {"has a value only in the kernel"});
    check_refused(run({launcher("k", kernel([] { return with_sized(cube_pos); }))}),
                  {"the count of shared_sized from the arguments, so it cannot use cube_pos"});
    check_refused(run({launcher("k", kernel([](N n) { return with_sized(n[0_c]); }))}),
                  {"cannot read or write an element"});
}

TEST_CASE("there are too many arrays of shared_sized") {
    check_refused(
        run({launcher("k", kernel([](N n) { return unroll(range(2_c), [=](auto) { return with_sized(n.len()); }); }))}),
        {"shared_sized cannot stand in an unroll"});
    check_refused(
        run({launcher("k", kernel([](N n) { return static_for<17>([=](auto) { return with_sized(n.len()); }); }))}),
        {"a kernel may have 16 arrays of shared_sized"});
}

TEST_CASE("a BufferList is taken for a buffer") {
    check_refused(run({launcher("k", kernel([](BufferList<X> x, Y y) { return y[0_c] = as_scalars(x)[0_c]; }))}),
                  {"x is a BufferList, and not a buffer"});
    check_refused(run({launcher("k", steps([](BufferList<Y> y) { return launch(clear, y); }))}),
                  {"do not suit its kernel"});
    check_refused(run({launcher("k", kernel([](Optional<BufferList<X>>, Y y) { return y[0_c] = 0_c; }))}),
                  {"the BufferList x cannot be Optional"});
}

TEST_CASE("a tensor map is asked for a tensor that is chosen at run time") {
    constexpr auto k = kernel(cube<128>, [](Sequence<OutTensor<"y", f16, 2>, 2> y) {
        return let(swizzled<f16, 8, 64>, [=](auto tile) { return store_tile_async(tile, y[cube_pos], 0_c, 0_c); });
    });
    check_refused(run({launcher("k", k)}), {"a tensor map is made for one parameter"});
}

}  // namespace
}  // namespace generator_errors
