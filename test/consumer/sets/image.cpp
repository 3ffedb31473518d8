// Joined to its launcher's, this set's name is that of the next.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("blur_rows", map<f32>(fn([](auto x) { return x + 1_c; }))));
}
