// Units that find their equals.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

// Every third unit stays out.
template <class T>
constexpr auto equals = kernel(cube<100>, [](In<"x", T> x, Out<"y", Line<u32, 4>> y, Out<"lanes", u32> lanes) {
    return block(lanes[unit_pos] = cast<u32>(unit_pos_plane),
                 if_(unit_pos % 3_c != 2_c, y[unit_pos] = plane_match(x[unit_pos])));
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("equals", equals<u8>, equals<i16>, equals<u32>, equals<i64>));
}
