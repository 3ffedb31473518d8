// Trains on one device.
#include <iostream>

#include "gpt2/train/ranks.hpp"

int main(int argc, char** argv) try {
    gpt2::train(argc, argv, {cubex::Device::best()});
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
