// A kernel for every GPU that a default build has, and for the CPU.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("mark", kernel([](Out<"y", u32> y) {
                                                    return over(y.len(), [=](auto i) { return y[i] = 1_c; });
                                                })));
}
