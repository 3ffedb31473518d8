// Lines are split into lanes in one way for all types, so each type takes one width and the types share them out.
#include "../kernels.hpp"

using namespace operations;

constexpr auto integers = variants(from_buffers<bool, 8>, from_buffers<i8, 4>, from_buffers<u8, 16>,
                                   from_buffers<i16, 8>, from_buffers<u16, 2>, from_buffers<i32, 4>,
                                   from_buffers<u32, 2>, from_buffers<i64, 2>, from_buffers<u64, 1>);
constexpr auto floats = variants(from_buffers<f16, 2>, from_buffers<bf16, 2>, from_buffers<f32, 4>,
                                 from_buffers<f64, 2>, from_buffers<e4m3, 4>, from_buffers<e5m2, 2>);

// On CUDA these are computed in pairs, so they take every width.
template <int n>
constexpr auto halves = variants(from_buffers<f16, n, Share::paired>, from_buffers<bf16, n, Share::paired>);

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("typed", wide_indices(integers, floats)),
                           launcher("positions", wide_indices(from_buffers<usize, 2>, from_buffers<isize, 1>)),
                           launcher("halves1", halves<1>),
                           launcher("halves4", halves<4>),
                           launcher("halves8", halves<8>),
                           launcher("halves16", halves<16>));
}
