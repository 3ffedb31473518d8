#include "../kernels.hpp"

using namespace operations;

template <class T>
constexpr auto on_any_device = variants(from_buffers<T>, only_for<target::vulkan>(from_buffers<T, 0, Share::no_f64>));

constexpr auto typed = variants(types<bool, i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64, e4m3, e5m2>,
                                []<class T> { return on_any_device<T>; });

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("typed", typed),
                           launcher("positions", from_buffers<usize>, from_buffers<isize>));
}
