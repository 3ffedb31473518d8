// A set in a shared library.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("negate", map<f32>(fn([](auto x) { return -x; }))));
}
