// Products with plain and simply quantised weights.
#include "weights/exports.hpp"

using namespace cubex_ops;

namespace {

// Puts each group's scale after its codes.
constexpr auto join_groups = strided(
    kernel([](InTensor<"codes", u8, 2> codes, InTensor<"scales", f32, 2> scales, OutTensor<"groups", u8, 3> groups) {
        Let<"byte", usize> byte;
        Let<"group", usize> group;
        Let<"row", usize> row;
        auto size = groups.shape(2_c) - 4_c;
        auto of_scale = cast<u8>(bit_cast<u32>(scales(row, group)) >> cast<u32>(byte - size) * 8_c);
        return over(byte,
                    groups.shape(2_c),
                    group,
                    groups.shape(1_c),
                    row,
                    groups.shape(0_c),
                    groups(row, group, byte) = select(byte < size, codes(row, group * size + byte), of_scale));
    }));

}  // namespace

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      boost::hana::make_tuple(launcher("pack", pack_weights()), launcher("join_groups", join_groups)),
                      launchers_of("f32_product", "f32_rows", formats::plain<f32>),
                      launchers_of("f16_product", "f16_rows", formats::plain<f16>),
                      launchers_of("bf16_product", "bf16_rows", formats::plain<bf16>),
                      launchers_of("q4_0_product", "q4_0_rows", formats::q4_0),
                      launchers_of("q8_0_product", "q8_0_rows", formats::q8_0),
                      launchers_of("int4_product", "int4_rows", formats::in_groups<4, 128>));
}
