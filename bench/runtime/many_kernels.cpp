// The variant for a key of 1 comes last.
#include <utility>

#include "nudge.hpp"

int main(int argc, char** argv) {
    return [&]<int... n>(std::integer_sequence<int, n...>) {
        return cubex::generate(argc,
                               argv,
                               launcher("nudge", only_for<target::cuda, target::vulkan>(nudge<500 - n>...)));
    }(std::make_integer_sequence<int, 500>());
}
