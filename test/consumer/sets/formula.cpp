// Calls a function of the language on the host, with neither the generator nor a device.
#include <cubex/evaluate.hpp>
#include <iostream>

using namespace cubex::lang;

constexpr auto halved = fn([](auto x) { return x / 2_c; });

int main() {
    std::cout << "no device\n";
    std::cout << cubex::evaluate(halved, 7U) << ' ' << cubex::evaluate(halved, 7.0F) << '\n';  // prints 3 3.5
}
