// Kernels as one would write them for a GPU, with no thought for a CPU. plain.cpp has each as a loop.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

#include "sizes.hpp"

using namespace cubex::lang;
using namespace sizes;

namespace {

using Picture = InTensor<"image", f32, 2>;
using Result = OutTensor<"result", f32, 2>;

constexpr auto clamped = fn([](auto image, auto y, auto x) {
    return image(cast<usize>(clamp(y, 0_c, cast<i32>(image.shape(0_c)) - 1_c)),
        cast<usize>(clamp(x, 0_c, cast<i32>(image.shape(1_c)) - 1_c)));
});

constexpr Let<"x", usize> x;
constexpr Let<"y", usize> y;
constexpr Let<"i", usize> i;
constexpr Let<"dx", i32> dx;
constexpr Let<"dy", i32> dy;

template <int radius> constexpr auto around(auto... statements) {
    auto offsets = range(cast<i32>(lit<-radius>), lit<radius + 1>);
    return for_(dy, offsets, for_(dx, offsets, statements...));
}
constexpr auto neighbour(auto image) { return clamped(image, cast<i32>(y) + dy, cast<i32>(x) + dx); }

constexpr auto blur = kernel([](Picture image, Result result) {
    Var<"sum", f32> sum;
    return over(x, result.shape(1_c), y, result.shape(0_c),
        var(sum = 0_c),
        around<2>(sum += neighbour(image)),
        result(y, x) = sum * 0.04_c);
});

constexpr auto blur_rgba = kernel([](InTensor<"image", Line<u8, 4>, 2> image,
                                      OutTensor<"result", Line<u8, 4>, 2> result) {
    Var<"sum", Line<f32, 4>> sum;
    auto pixel = image(cast<usize>(clamp(cast<i32>(y) + dy, 0_c, cast<i32>(image.shape(0_c)) - 1_c)),
        cast<usize>(clamp(cast<i32>(x) + dx, 0_c, cast<i32>(image.lines()) - 1_c)));
    return over(x, result.lines(), y, result.shape(0_c),
        var(sum = empty<Line<f32, 4>>()),
        around<2>(sum += cast<f32>(pixel)),
        result(y, x) = cast<u8>(sum * 0.04_c + 0.5_c));
});

constexpr auto rotate = kernel([](Picture image, Result result) {
    Let<"u", f32> u;
    Let<"v", f32> v;
    auto at = [=](auto down, auto across) {
        return clamped(image, cast<i32>(floor(v)) + down, cast<i32>(floor(u)) + across);
    };
    auto mixed = fn([](auto a, auto b, auto t) { return a + (b - a) * t; });
    return over(x, result.shape(1_c), y, result.shape(0_c),
        u = lit<cosine> * cast<f32>(x) - lit<sine> * cast<f32>(y) + lit<side / 6>,
        v = lit<sine> * cast<f32>(x) + lit<cosine> * cast<f32>(y) - lit<side / 8>,
        result(y, x) = mixed(mixed(at(0_c, 0_c), at(0_c, 1_c), u - floor(u)),
            mixed(at(1_c, 0_c), at(1_c, 1_c), u - floor(u)),
            v - floor(v)));
});

constexpr auto bilateral = kernel([](Picture image, Result result) {
    Let<"centre", f32> centre;
    Let<"other", f32> other;
    Let<"weight", f32> weight;
    Var<"sum", f32> sum;
    Var<"weights", f32> weights;
    return over(x, result.shape(1_c), y, result.shape(0_c),
        centre = image(y, x),
        var(sum = 0_c, weights = 0_c),
        around<2>(other = neighbour(image),
            weight = exp(-0.125_c * cast<f32>(dx * dx + dy * dy) - 8_c * (other - centre) * (other - centre)),
            sum += weight * other,
            weights += weight),
        result(y, x) = sum / weights);
});

// A flat index, and edges that keep their values.
constexpr auto jacobi = kernel([](In<"heat", f32> heat, Scalar<"width", usize> width, Out<"next", f32> next) {
    return over(i, next.len(),
        x = i % width,
        y = i / width,
        if_(x > 0_c && x + 1_c < width && y > 0_c && y + 1_c < next.len() / width,
            next[i] = 0.25_c * (heat[i - 1_c] + heat[i + 1_c] + heat[i - width] + heat[i + width]),
            next[i] = heat[i]));
});

constexpr auto sparse = kernel([](In<"starts", u32> starts, In<"columns", u32> columns, In<"values", f32> values,
                                   In<"vector", f32> vector, Out<"product", f32> product) {
    Let<"k", usize> k;
    Var<"sum", f32> sum;
    return over(i, product.len(),
        var(sum = 0_c),
        for_(k, range(cast<usize>(starts[i]), cast<usize>(starts[i + 1_c])),
            sum += values[k] * vector[cast<usize>(columns[k])]),
        product[i] = sum);
});

// A particle's mass goes to nine nodes, by a quadratic B-spline.
constexpr auto deposit = kernel([](In<"particles", Line<f32, 2>> particles, OutTensor<"grid", f32, 2> grid) {
    Let<"place", Line<f32, 2>> place;
    Let<"part", Line<f32, 2>> part;
    Let<"a", usize> a;
    Let<"b", usize> b;
    auto spline = fn([](auto f, auto node) {
        return select(node == 1_c, 0.75_c - (f - 1_c) * (f - 1_c),
            0.5_c * powi(select(node == 0_c, 1.5_c - f, f - 0.5_c), 2_c));
    });
    auto corner = cast<u32>(place - 0.5_c);
    auto row = cast<usize>(corner[1_c]) + a;
    auto column = cast<usize>(corner[0_c]) + b;
    auto weight = spline(part[1_c], a) * spline(part[0_c], b);
    return over(i, particles.len(),
        place = particles[i],
        part = place - cast<f32>(corner),
        unroll(a, range(3_c), unroll(b, range(3_c), atomic_add(grid(row, column), weight))));
});

// The squared distance to the nearest point of a k-d tree, whose node n has the children 2n + 1 and 2n + 2.
constexpr auto nearest = kernel([](In<"tree", Line<f32, 2>> tree, In<"queries", Line<f32, 2>> queries,
                                    Out<"found", f32> found) {
    Let<"query", Line<f32, 2>> query;
    Let<"apart", Line<f32, 2>> apart;
    Let<"beyond", f32> beyond;
    Var<"node", u32> node;
    Var<"depth", u32> depth;
    Var<"best", f32> best;
    VarOf<"others", local<u32, 32>> others;
    VarOf<"gaps", local<f32, 32>> gaps;
    auto descend = block(
        apart = query - tree[cast<usize>(node)],
        best = min(best, dot(apart, apart)),
        beyond = select(leading_zeros(node + 1_c) % 2_c == 1_c, apart[0_c], apart[1_c]),
        others[depth] = 2_c * node + select(beyond < 0_c, 2_c, cast<u32>(1_c)),
        gaps[depth] = beyond * beyond,
        depth += 1_c,
        node = 2_c * node + select(beyond < 0_c, 1_c, cast<u32>(2_c)));
    auto climb = block(depth -= 1_c, if_(gaps[depth] < best, node = others[depth]));
    return over(i, found.len(),
        query = queries[i],
        var(others, gaps, node = 0_c, depth = 0_c, best = limits<f32>::max),
        while_(cast<usize>(node) < tree.len() || depth != 0_c, if_(cast<usize>(node) < tree.len(), descend, climb)),
        found[i] = best);
});

// Radix 2, with a cube for each row.
constexpr auto fft = kernel(cube<points / 2>,
    [](In<"signal", Line<f32, 2>> signal, In<"twiddles", Line<f32, 2>> twiddles,
        Out<"spectrum", Line<f32, 2>> spectrum) {
        Let<"row", usize> row;
        Let<"stage", usize> stage;
        Let<"k", usize> k;
        Let<"low", usize> low;
        Let<"w", Line<f32, 2>> w;
        Let<"even", Line<f32, 2>> even;
        Let<"odd", Line<f32, 2>> odd;
        Let<"turned", Line<f32, 2>> turned;
        VarOf<"data", shared<Line<f32, 2>, points>> data;
        auto own = range(unit_pos, lit<points>, cube_dim);
        auto half = 1_c << stage;
        auto reversed = cast<usize>(reverse_bits(cast<u32>(i)) >> lit<32 - stages>);
        return over_cubes(row, signal.len() / lit<points>,
            var(data),
            for_(i, own, data[i] = signal[row * lit<points> + reversed]),
            for_(stage, range(lit<stages>),
                sync_cube,
                k = unit_pos & (half - 1_c),
                low = (unit_pos - k) * 2_c + k,
                w = twiddles[half + k],
                even = data[low],
                odd = data[low + half],
                turned = line(w[0_c] * odd[0_c] - w[1_c] * odd[1_c], w[0_c] * odd[1_c] + w[1_c] * odd[0_c]),
                data[low] = even + turned,
                data[low + half] = even - turned),
            sync_cube,
            for_(i, own, spectrum[row * lit<points> + i] = data[i]));
    });

constexpr auto mandelbrot = kernel([](Result result) {
    Var<"re", f32> re;
    Var<"im", f32> im;
    Var<"turns", u32> turns;
    auto c_re = cast<f32>(x) * lit<3.0F / side> - 2_c;
    auto c_im = cast<f32>(y) * lit<3.0F / side> - 1.5_c;
    return over(x, result.shape(1_c), y, result.shape(0_c),
        var(re = 0_c, im = 0_c, turns = 0_c),
        while_(turns < lit<most_turns> && re * re + im * im < 4_c,
            tuple(re, im) = tuple(re * re - im * im + c_re, 2_c * re * im + c_im),
            turns += 1_c),
        result(y, x) = cast<f32>(turns));
});

constexpr auto histogram = kernel(cube<256>, [](In<"values", f32> values, Out<"counts", u32> counts) {
    constexpr int each = 64 * 256;
    Let<"part", usize> part;
    VarOf<"bins", shared<u32, 256>> bins;
    return over_cubes(part, div_ceil(values.len(), lit<each>),
        var(bins),
        bins[unit_pos] = 0_c,
        sync_cube,
        for_(i, range(part * lit<each> + unit_pos, min(values.len(), (part + 1_c) * lit<each>), cube_dim),
            atomic_add(bins[cast<usize>(clamp(cast<i32>(values[i] * 256_c), 0_c, 255_c))], 1_c)),
        sync_cube,
        atomic_add(counts[unit_pos], bins[unit_pos]));
});

// Huber's.
constexpr auto loss = kernel(cube<256>, [](In<"found", f32> found, In<"wanted", f32> wanted, Out<"total", f32> total) {
    Let<"part", usize> part;
    Let<"error", f32> error;
    Let<"sum", f32> sum;
    return over_cubes(part, div_ceil(found.len(), 256_c),
        error = abs(found[part * 256_c + unit_pos] - wanted[part * 256_c + unit_pos]),
        sum = cube_sum(select(error < 1_c, 0.5_c * error * error, error - 0.5_c)),
        if_(unit_pos == 0_c, atomic_add(total[0_c], sum)));
});

constexpr auto gravity = kernel([](In<"bodies", Line<f32, 4>> bodies, Out<"pulls", Line<f32, 4>> pulls) {
    Let<"own", Line<f32, 4>> own;
    Let<"other", Line<f32, 4>> other;
    Let<"j", usize> j;
    Let<"near", f32> near;
    Var<"pull", Line<f32, 4>> pull;
    auto apart = line(other[0_c] - own[0_c], other[1_c] - own[1_c], other[2_c] - own[2_c], 0_c);
    return over(i, pulls.len(),
        own = bodies[i],
        var(pull = empty<Line<f32, 4>>()),
        for_(j, range(bodies.len()),
            other = bodies[j],
            near = rsqrt(dot(apart, apart) + 0.01_c),
            pull += apart * (other[3_c] * near * near * near)),
        pulls[i] = pull);
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc, argv,
        launcher("blur", blur), launcher("blur_rgba", blur_rgba), launcher("rotate", rotate),
        launcher("bilateral", bilateral), launcher("jacobi", jacobi), launcher("sparse", sparse),
        launcher("deposit", deposit), launcher("nearest", nearest), launcher("fft", fft),
        launcher("mandelbrot", mandelbrot), launcher("histogram", histogram), launcher("loss", loss),
        launcher("gravity", gravity));
}
