// Built with the family softmax alone, and bf16 as the only type.
#include <cubex/ops.hpp>
#include <iostream>

int main() {
    const cubex::Device device = cubex::Device::best();
    std::cout << device.name() << '\n';

    auto halves = device.upload(std::vector(4, cubex::bf16(1.0F)));
    cubex::ops::softmax(device.stream(), halves, halves);
    std::cout << static_cast<float>(halves.download().back()) << '\n';  // prints 0.25

    try {
        auto floats = device.upload({1.0F, 2.0F});
        cubex::ops::softmax(device.stream(), floats, floats);
    } catch (const cubex::Error& error) {
        const std::string_view message = error.what();
        std::cout << message.substr(message.rfind("Add")) << '\n';
        // prints Add the types of these operands to the Meson option ops_types
    }
}
