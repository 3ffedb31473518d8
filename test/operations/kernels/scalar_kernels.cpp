#include "../kernels.hpp"

using namespace operations;

constexpr auto typed = variants(types<bool, i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64, e4m3, e5m2>,
                                []<class T> { return from_buffers<T>; });

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("typed", typed),
                           launcher("positions", from_buffers<usize>, from_buffers<isize>));
}
