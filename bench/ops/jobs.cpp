#include "ops/jobs.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

namespace bench {
namespace {

using namespace cubex;
using State = benchmark::State;

double total(const Numbers& numbers) { return std::accumulate(numbers.begin(), numbers.end(), 0.0); }

template <class A, class B>
Job job(const Matrix<A>& x, const Matrix<B>& y, std::function<void()> run, std::function<bool(State&)> is_right) {
    return {std::move(run), std::move(is_right), x.bytes().size() + y.bytes().size(), x.bytes(), y.bytes()};
}

}  // namespace

Numbers normed(Norm kind, Numbers row, const Numbers& weight, const Numbers& bias) {
    const auto count = static_cast<double>(row.size());
    const double mean = kind == Norm::layernorm ? total(row) / count : 0;
    double spread = 0;
    for (double& x : row) {
        x = kind == Norm::softmax ? std::exp(x) : x - mean;
        spread += kind == Norm::softmax ? x : x * x;
    }
    for (std::size_t i = 0; i < row.size(); ++i) {
        row[i] = kind == Norm::softmax
                     ? row[i] / spread
                     : row[i] / std::sqrt(spread / count + 1e-5) * weight[i] + (kind == Norm::layernorm ? bias[i] : 0);
    }
    return row;
}

template <class T> Maker sum(Shape shape, int axis) {
    return [=](const Device& device) {
        const Matrix<T> x(device, shape, 0, 1);
        const Matrix<T> y(device, {1, axis == 1 ? shape.rows : shape.columns});
        return job(
            x,
            y,
            [=] { ops::sum(device.stream(), x.whole(), axis, y.flat()); },
            [=](State& state) {
                return agree(state, y.part(y.flat().size() - 1, 1), {total(x.last_line(device, axis))}, tolerance<T>);
            });
    };
}

template <class T> Maker mean(Shape shape) {
    return [=](const Device& device) {
        const Matrix<T> x(device, shape, 0, 1);
        const Matrix<T> y(device, {1, shape.rows});
        return job(
            x,
            y,
            [=] { ops::mean(device.stream(), x.whole(), 1, y.flat()); },
            [=](State& state) {
                return agree(state,
                             y.part(shape.rows - 1, 1),
                             {total(x.last_line(device)) / static_cast<double>(shape.columns)},
                             tolerance<T>);
            });
    };
}

template <class T> Maker gelu(std::size_t count) {
    return [=](const Device& device) {
        const Matrix<T> x(device, {count / 1024, 1024}, -4, 4);
        const Matrix<T> y(device, {count / 1024, 1024});
        return job(
            x,
            y,
            [=] { ops::gelu(device.stream(), x.flat(), y.flat()); },
            [=](State& state) {
                Numbers row = x.last_line(device);
                for (double& value : row) value *= std::erfc(-value / std::numbers::sqrt2) / 2;
                return agree(state, y.last_line(device), row, tolerance<T>);
            });
    };
}

// Four rows go to each of the output's, which is both read and written.
template <class T> Maker scatter_rows(Shape shape) {
    return [=](const Device& device) {
        const std::size_t targets = shape.rows / 4;
        const Matrix<T> x(device, shape, 0, 1);
        const Matrix<T> y(device, {targets, shape.columns});
        device.stream().fill(y.bytes(), 0);
        const Matrix<i32> picks(device, {1, shape.rows});
        std::vector<i32> rows(shape.rows);
        for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = static_cast<i32>(i % targets);
        std::ranges::shuffle(rows, std::mt19937(1));  // NOLINT(bugprone-random-generator-seed): runs must agree
        device.stream().write(picks.flat(), rows);
        Job made = job(
            x,
            y,
            [=] { ops::scatter_add(device.stream(), x.whole(), 0, picks.flat(), y.whole()); },
            [=](State& state) {
                Numbers sums(shape.columns);
                for (std::size_t i = 0; i < rows.size(); ++i) {
                    if (static_cast<std::size_t>(rows[i]) == targets - 1)
                        std::ranges::transform(sums,
                                               x.part(i * shape.columns, shape.columns),
                                               sums.begin(),
                                               std::plus());
                }
                return agree(state, y.last_line(device), sums, tolerance<T>);
            });
        made.bytes += y.bytes().size();
        return made;
    };
}

template <class T> Maker scan(Shape shape, int axis) {
    return [=](const Device& device) {
        const Matrix<T> x(device, shape, 0, 1);
        const Matrix<T> y(device, shape);
        return job(
            x,
            y,
            [=] { ops::inclusive_sum(device.stream(), x.whole(), axis, y.whole()); },
            [=](State& state) {
                Numbers sums = x.last_line(device, axis);
                std::partial_sum(sums.begin(), sums.end(), sums.begin());
                return agree(state, y.last_line(device, axis), sums, tolerance<T>);
            });
    };
}

template <class T> Maker norm(Norm kind, Shape shape) {
    return [=](const Device& device) {
        const Matrix<T> x(device, shape, -4, 4);
        const Matrix<T> y(device, shape);
        const Matrix<T> weight(device, {1, shape.columns}, 0.5, 2, 2);
        const Matrix<T> bias(device, {1, shape.columns}, -1, 1, 3);
        const auto run = [=] {
            if (kind == Norm::softmax) ops::softmax(device.stream(), x.whole(), y.whole());
            if (kind == Norm::layernorm)
                ops::layernorm(device.stream(), x.whole(), weight.flat(), bias.flat(), y.whole());
            if (kind == Norm::rmsnorm) ops::rmsnorm(device.stream(), x.whole(), weight.flat(), y.whole());
        };
        return job(x, y, run, [=](State& state) {
            return agree(state,
                         y.last_line(device),
                         normed(kind, x.last_line(device), weight.last_line(device), bias.last_line(device)),
                         tolerance<T>,
                         kind == Norm::softmax ? static_cast<double>(shape.columns) : 1);
        });
    };
}

template <class T> Maker softmax_columns(Shape shape) {
    return [=](const Device& device) {
        const Matrix<T> x(device, shape, -4, 4);
        const Matrix<T> y(device, shape);
        return job(
            x,
            y,
            [=] { ops::softmax(device.stream(), x.whole(), 0, y.whole()); },
            [=](State& state) {
                return agree(state,
                             y.last_line(device, 0),
                             normed(Norm::softmax, x.last_line(device, 0), {}, {}),
                             tolerance<T>,
                             static_cast<double>(shape.rows));
            });
    };
}

template <class T> Maker add_row(Shape shape) {
    return [=](const Device& device) {
        const Matrix<T> x(device, shape, -4, 4);
        const Matrix<T> row(device, {1, shape.columns}, -1, 1, 2);
        const Matrix<T> y(device, shape);
        Job made = job(
            x,
            y,
            [=] { ops::add(device.stream(), x.whole(), row.flat(), y.whole()); },
            [=](State& state) {
                Numbers sums = x.last_line(device);
                std::ranges::transform(sums, row.last_line(device), sums.begin(), std::plus());
                return agree(state, y.last_line(device), sums, tolerance<T>);
            });
        made.bytes += row.bytes().size();
        return made;
    };
}

template <class T> Maker transpose(Shape shape) {
    return [=](const Device& device) {
        const Matrix<T> x(device, shape, -4, 4);
        const Matrix<T> y(device, {shape.columns, shape.rows});
        return job(
            x,
            y,
            [=] { ops::transpose(device.stream(), x.whole(), y.whole()); },
            [=](State& state) { return agree(state, y.last_line(device, 0), x.last_line(device), 0); });
    };
}

Maker argmax(Shape shape) {
    return [=](const Device& device) {
        const Matrix<f32> x(device, shape, -4, 4);
        const Matrix<i64> y(device, {1, shape.rows});
        return job(
            x,
            y,
            [=] { ops::argmax(device.stream(), x.whole(), 1, y.flat()); },
            [=](State& state) {
                const Numbers row = x.last_line(device);
                return agree(state,
                             y.part(shape.rows - 1, 1),
                             {static_cast<double>(std::ranges::max_element(row) - row.begin())},
                             0);
            });
    };
}

Maker gather_rows(Shape shape) {
    return [=](const Device& device) {
        const Matrix<bf16> x(device, shape, -4, 4);
        const Matrix<bf16> y(device, shape);
        const Matrix<i32> picks(device, {1, shape.rows});
        ops::cast(device.stream(),
                  Matrix<f32>(device, {1, shape.rows}, 0, static_cast<double>(shape.rows)).flat(),
                  picks.flat());
        return job(
            x,
            y,
            [=] { ops::gather(device.stream(), x.whole(), 0, picks.flat(), y.whole()); },
            [=](State& state) {
                const auto row = static_cast<std::size_t>(picks.last_line(device).back());
                return agree(state, y.last_line(device), x.part(row * shape.columns, shape.columns), 0);
            });
    };
}

Maker compact(std::size_t count) {
    return [=](const Device& device) {
        const Matrix<f32> x(device, {1, count}, -4, 4);
        const Matrix<f32> y(device, {1, count});
        const Matrix<u8> mask(device, {1, count});
        const Matrix<u64> kept(device, {1, 1});
        ops::bernoulli(device.stream(), mask.flat(), {2});
        Job made = job(
            x,
            y,
            [=] { ops::compact(device.stream(), x.flat(), mask.flat(), y.flat(), kept.flat()); },
            [=](State& state) {
                Numbers expected = x.part(0, count);
                const std::vector<u8> marks = mask.flat().download();
                std::erase_if(expected, [&, i = std::size_t{0}](double) mutable { return marks[i++] == 0; });
                return agree(state, y.part(0, kept.flat().download()[0]), expected, 0);
            });
        made.bytes = count * 7;
        return made;
    };
}

Maker histogram(std::size_t count) {
    return [=](const Device& device) {
        const Matrix<f32> x(device, {1, count}, 0, 256);
        const Matrix<u32> y(device, {1, 256});
        return job(
            x,
            y,
            [=] { ops::histogram(device.stream(), x.flat(), 0, 256, y.flat()); },
            [=](State& state) {
                Numbers counts(256);
                for (const f32 value : x.flat().download()) ++counts[static_cast<std::size_t>(value)];
                return agree(state, y.part(0, 256), counts, 0);
            });
    };
}

Maker quantize(Shape shape, std::size_t block) {
    return [=](const Device& device) {
        const Matrix<bf16> x(device, shape, -4, 4);
        const Matrix<i8> y(device, shape);
        const Matrix<f32> scales(device, {shape.rows, (shape.columns + block - 1) / block});
        Job made = job(
            x,
            y,
            [=] { ops::quantize(device.stream(), x.whole(), y.whole(), scales.whole(), block); },
            [=](State& state) {
                Numbers decoded = y.last_line(device);
                const Numbers factors = scales.last_line(device);
                for (std::size_t i = 0; i < decoded.size(); ++i) decoded[i] *= factors[i / block];
                return agree(state, decoded, x.last_line(device), 2.0 / 127);
            });
        made.bytes += scales.bytes().size();
        return made;
    };
}

Maker random(std::size_t count, bool normal) {
    return [=](const Device& device) {
        const Matrix<f32> y(device, {1, count});
        const auto run = [=] { (normal ? ops::normal : ops::uniform)(device.stream(), y.flat(), {7}, 0, 1); };
        return job(Matrix<f32>(device, {1, 0}), y, run, [=](State& state) {
            const std::size_t some = std::min<std::size_t>(count, 1 << 20);
            const Numbers last = y.part(count - some, some);
            const double squares = std::inner_product(last.begin(), last.end(), last.begin(), 0.0);
            return agree(state,
                         {squares / static_cast<double>(some)},
                         {normal ? 1 : 1 / 3.0},
                         3 / std::sqrt(static_cast<double>(some)));
        });
    };
}

Maker sort(std::size_t count, bool pairs) {
    return [=](const Device& device) {
        const Matrix<u32> x(device, {1, count});
        const Matrix<u32> y(device, {1, count});
        const Matrix<u32> carried(device, {1, pairs ? count : 0});
        ops::random_bits(device.stream(), x.flat(), {1});
        const auto run = [=] {
            if (pairs) return ops::sort_pairs(device.stream(), x.flat(), x.flat(), y.flat(), carried.flat());
            ops::sort(device.stream(), x.flat(), y.flat());
        };
        Job made = job(x, y, run, [=](State& state) {
            const auto digest = [](const std::vector<u32>& keys) {
                return std::accumulate(keys.begin(), keys.end(), u64{0}, [](u64 sum, u64 key) {
                    return sum + key * key * key;
                });
            };
            const std::vector<u32> sorted = y.flat().download();
            const bool right = std::ranges::is_sorted(sorted) && digest(sorted) == digest(x.flat().download()) &&
                               (!pairs || carried.flat().download() == sorted);
            if (!right) state.SkipWithError("the keys are not sorted");
            return right;
        });
        made.bytes *= pairs ? 2 : 1;
        return made;
    };
}

#define CUBEX_INSTANTIATE(T)                  \
    template Maker sum<T>(Shape, int);        \
    template Maker mean<T>(Shape);            \
    template Maker gelu<T>(std::size_t);      \
    template Maker scatter_rows<T>(Shape);    \
    template Maker scan<T>(Shape, int);       \
    template Maker norm<T>(Norm, Shape);      \
    template Maker softmax_columns<T>(Shape); \
    template Maker add_row<T>(Shape);         \
    template Maker transpose<T>(Shape);
CUBEX_INSTANTIATE(f32)
CUBEX_INSTANTIATE(bf16)

}  // namespace bench
