// Tensors, structs, tuples, and the other kinds of parameter.
#include <array>
#include <boost/hana/adapt_struct.hpp>
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

#include "particle.hpp"

BOOST_HANA_ADAPT_STRUCT(Tag, charge, alive, id);
BOOST_HANA_ADAPT_STRUCT(Particle, tag, mass, place, age);
BOOST_HANA_ADAPT_STRUCT(State, spin, flips);

using namespace cubex::lang;

namespace {

constexpr auto copy_tensor = kernel([](InTensor<"x", u32, 3> x, OutTensor<"y", u32, 3> y) {
    return over(y.len(), [=](auto i) {
        return let(y.coordinate(i, 0_c), y.coordinate(i, 1_c), y.coordinate(i, 2_c), [=](auto a, auto b, auto c) {
            return y(a, b, c) = x(a, b, c);
        });
    });
});

constexpr auto copy_lines = kernel([](InTensor<"x", Line<u32, 2>, 2> x, OutTensor<"y", Line<u32, 2>, 2> y) {
    return over(y.lines() + 1_c, y.shape(0_c) + 1_c, [=](auto c, auto r) { return y(r, c) = x(r, c); });
});

constexpr auto measures = kernel([](InTensor<"x", Line<u32, 2>, 3> x, Out<"y", u32> y) {
    return over(3_c, [=](auto axis) {
        auto rest = line(cast<usize>(x.rank()), x.len(), x.lines(), x.storage().len());
        return block(y[axis] = cast<u32>(x.shape(axis)),
                     y[axis + 3_c] = cast<u32>(x.stride(axis)),
                     if_(axis == 0_c, as_lines<4>(y.slice(6_c, 10_c))[0_c] = cast<u32>(rest)));
    });
});

constexpr auto tag = member<&Particle::tag>;
constexpr auto mass = member<&Particle::mass>;
constexpr auto place = member<&Particle::place>;
constexpr auto age = member<&Particle::age>;

constexpr auto advance = kernel([](In<"x", Particle> x, Scalar<"change", Particle> change, Out<"y", Particle> y) {
    return over(y.len(), [=](auto i) {
        return let(var(x[i]), [=](auto p) {
            return block(
                p[tag][member<&Tag::charge>] += change[tag][member<&Tag::charge>],
                p[place] += change[place],
                if_(!p[tag][member<&Tag::alive>], p[tag] = make<Tag>(-1_c, change[tag][member<&Tag::alive>], 500_c)),
                y[i] = p,
                y[i][mass] *= change[mass],
                y[i][place][i % 2_c] = 0.5_c,
                atomic_add(y[i][age], change[age]));
        });
    });
});

// Gives each of four places the heavier of its particle and the opposite one, but empties the second.
constexpr auto exchange = kernel(cube<4>, [](Out<"x", Particle> x) {
    return let(shared<Particle, 4>, local<Particle, 2>, [=](auto all, auto two) {
        return block(
            all[unit_pos] = x[unit_pos],
            sync_cube,
            two[0_c] = all[unit_pos],
            two[1_c] = all[3_c - unit_pos],
            x[unit_pos] = if_(unit_pos == 1_c, empty<Particle>(), two[cast<u32>(two[1_c][mass] > two[0_c][mass])]));
    });
});

constexpr auto divide =
    fn([](auto a, auto b) { return block(if_(b == 0_c, return_(tuple(a, -1.0_c))), tuple(a / b, cast<f32>(a % b))); });
constexpr auto tuples = kernel([](In<"x", i32> x, Out<"y", f32> y) {
    return over(x.len(), [=](auto i) {
        return let(divide(cast<i32>(17_c), x[i]), [=](auto whole, auto rest) {
            return let(var(tuple(rest, whole)),
                       [=](auto pair) { return block(pair[1_c] *= 10_c, y[i] = pair[0_c] + cast<f32>(pair[1_c])); });
        });
    });
});

constexpr auto scalars =
    kernel([](Scalar<"a", i8> a, Scalar<"b", f64> b, Scalar<"c", bool> c, Scalar<"d", f16> d, Scalar<"e", u64> e,
              Scalar<"f", Line<i16, 2>> f, Scalar<"g", isize> g, Out<"y", Line<f64, 8>> y) {
        return over(1_c, [=](auto) {
            return y[0_c] = line(cast<f64>(a),
                                 b,
                                 cast<f64>(c),
                                 cast<f64>(d),
                                 cast<f64>(e),
                                 cast<f64>(f[0_c]),
                                 cast<f64>(f[1_c]),
                                 cast<f64>(g));
        });
    });

// Sixteen addresses, lengths and weights are well past Vulkan's 128 bytes of push constants.
constexpr auto weighted = kernel([](Sequence<In<"x", u32>, 16> x, Sequence<Scalar<"weight", u32>, 16> weight,
                                    Out<"y", u32> y) {
    return over(y.len(), [=](auto i) { return static_for<16>([=](auto k) { return y[i] += x[k][i] * weight[k]; }); });
});

constexpr auto biased = kernel([](Optional<In<"bias", u32>> bias, Optional<Scalar<"step", u32>> step,
                                  Optional<Out<"copy", u32>> copy, Out<"y", u32> y) {
    return over(y.len(), [=](auto i) {
        return block(
            y[i] = bias[i] + step + select(is_present(bias), 100_c, 0_c) + select(is_present(step), 1000_c, 0_c),
            copy[i] = y[i]);
    });
});

constexpr auto aliased = kernel([](In<"x", u32, in_place> x, Out<"y", u32> y) {
    return over(y.len(), [=](auto i) { return block(y[i] = x[i] + 1_c, y[i] = x[i] * 2_c); });
});

// Passes on a struct that the host made, scratch of structs, and optional parameters.
constexpr auto relay = steps([](In<"x", Particle> x, Scalar<"gain", f64> gain, Optional<Scalar<"step", u32>> step,
                                Optional<Out<"copy", u32>> copy, Out<"y", Particle> y, Out<"z", u32> z) {
    return let(make<Particle>(make<Tag>(-3_c, lit<true>, 0_c), gain * 2_c, line<f32>(1_c, 2_c), cast<i32>(x.len())),
               scratch<Particle>(x.len()),
               scratch<u32>(0_c),
               [=](auto change, auto between, auto nothing) {
                   return block(launch(advance, x, change, between),
                                launch(advance, between.slice(1_c, 2_c), change, y),
                                launch(biased, nothing, step, copy, z));
               });
});

constexpr auto flip = kernel([](Scalar<"which", Spin> which, Out<"states", State> states, Out<"spins", Spin> spins) {
    return over(states.len(), [=](auto i) {
        return let(ref(states[i][member<&State::spin>]), [=](auto spin) {
            return block(if_(spin == which, states[i] = make<State>(-spin, states[i][member<&State::flips>] + 1_c)),
                         spins[i] = table<std::array{Spin::down, Spin::none, Spin::up}>[spin + 1_c]);
        });
    });
});
constexpr auto flip_twice =
    steps([](Scalar<"which", Spin> which, Out<"states", State> states, Out<"spins", Spin> spins) {
        return let(scratch<Spin>(spins.len()), [=](auto between) {
            return block(launch(flip, which, states, between), launch(flip, lit<Spin::none>, states, spins));
        });
    });

}  // namespace

#define EXPORT(name) launcher(#name, name)

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           host_type<Particle, "Particle", "conformance/memory/particle.hpp">,
                           host_type<Spin, "Spin", "conformance/memory/particle.hpp">,
                           host_type<State, "State", "conformance/memory/particle.hpp">,
                           EXPORT(flip_twice),
                           EXPORT(copy_tensor),
                           launcher("copy_wide_tensor", wide_indices(copy_tensor)),
                           EXPORT(copy_lines),
                           EXPORT(measures),
                           EXPORT(advance),
                           EXPORT(exchange),
                           EXPORT(tuples),
                           EXPORT(scalars),
                           EXPORT(weighted),
                           EXPORT(biased),
                           EXPORT(aliased),
                           EXPORT(relay));
}
