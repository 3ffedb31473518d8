// The second set of one program.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("rows", map<f32>(fn([](auto x) { return x * 10_c; }))));
}
