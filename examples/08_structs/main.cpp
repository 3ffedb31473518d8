#include "show.hpp"
#include "structs.cubex.hpp"

int main() {
    const cubex::Device device = cubex::Device::best();
    cubex::Buffer<Ball> balls = device.upload({Ball{10, 0}, Ball{1, 0}});
    structs::fall(device.stream(), 0.5F, balls);
    for (const Ball ball : balls.download()) std::cout << ball.height << " at " << ball.speed << "; ";
    std::cout << '\n';  // prints 7.5 at -5; 0 at 5;
}
