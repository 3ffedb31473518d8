// Products with the other formats of weights.
#include "weights/exports.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launchers_of("q4_k_product", "q4_k_rows", formats::q4_k),
                      launchers_of("q6_k_product", "q6_k_rows", formats::q6_k),
                      launchers_of("mxfp4_product", "mxfp4_rows", formats::mxfp4),
                      launchers_of("int8_product", "int8_rows", formats::in_groups<8, 128>));
}
