// A struct that Boost.Hana can list serves as an element, a scalar and a variable.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

#include "08_structs/ball.hpp"

using namespace cubex::lang;

constexpr auto height = member<&Ball::height>;
constexpr auto speed = member<&Ball::speed>;

constexpr auto fall = kernel([](Scalar<"dt", f32> dt, Out<"balls", Ball> balls) {
    Let<"i", usize> i;
    Var<"ball", Ball> ball;
    return over(i, balls.len(),
        var(ball = balls[i]),
        ball[speed] -= 10_c * dt,
        ball[height] += ball[speed] * dt,
        if_(ball[height] < 0_c, ball = make<Ball>(0_c, -ball[speed])),
        balls[i] = ball);
});

// `host_type` tells the launcher header what to call the struct, and where to find it.
int main(int argc, char** argv) {
    return cubex::generate(argc, argv, host_type<Ball, "Ball", "08_structs/ball.hpp">, launcher("fall", fall));
}
