#include "let_and_var.cubex.hpp"
#include "show.hpp"

int main() {
    const cubex::Device device = cubex::Device::best();
    const cubex::Buffer<unsigned> starts = device.upload({1U, 6U, 27U});
    cubex::Buffer<unsigned> counts = device.allocate<unsigned>(starts.size());
    let_and_var::collatz(device.stream(), starts, counts);
    show(counts);  // prints 0 8 111

    let_and_var::swap_ends(device.stream(), counts);
    show(counts);  // prints 111 8 0
}
