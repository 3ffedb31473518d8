// A product and an attention on random data, each with the check of its result and with its peers.
#pragma once
#include <cubex/interop/cuda.hpp>

#include "ops/matrix.hpp"
#include "ops/torch_peer.hpp"
#include "products/attended.hpp"
#include "products/cublas.hpp"

namespace bench {

struct Sizes {
    std::size_t rows, columns, depth;
    bool b_by_columns = false;
    bool a_by_columns = false;

    [[nodiscard]] std::string name() const {
        return std::to_string(rows) + 'x' + std::to_string(columns) + 'x' + std::to_string(depth);
    }
    [[nodiscard]] double teraflops() const { return 2e-12 * static_cast<double>(rows * columns * depth); }
};

template <class T> struct Product {
    Product(const cubex::Device& on, Sizes of)
        : device(on),
          sizes(of),
          a(on, of.a_by_columns ? Shape{of.depth, of.rows} : Shape{of.rows, of.depth}, -1, 1, 1),
          b(on, of.b_by_columns ? Shape{of.columns, of.depth} : Shape{of.depth, of.columns}, -1, 1, 2),
          c(on, {of.rows, of.columns}) {}

    [[nodiscard]] cubex::Tensor<T, 2> left() const {
        return sizes.a_by_columns ? tensor(a.flat(), {sizes.rows, sizes.depth}, {1, sizes.rows}) : a.whole();
    }
    [[nodiscard]] cubex::Tensor<T, 2> right() const {
        return sizes.b_by_columns ? tensor(b.flat(), {sizes.depth, sizes.columns}, {1, sizes.depth}) : b.whole();
    }

    // Of the last row, after `finish(sum, column)`.
    bool is_right(benchmark::State& state, double tolerance, const auto& finish) const {
        const Numbers row = a.last_line(device, sizes.a_by_columns ? 0 : 1);
        const std::vector<T> all = b.flat().download();
        Numbers expected(sizes.columns);
        for (std::size_t i = 0; i < all.size(); ++i) {
            const std::size_t k = sizes.b_by_columns ? i % sizes.depth : i / sizes.columns;
            expected[sizes.b_by_columns ? i / sizes.depth : i % sizes.columns] += row[k] * static_cast<double>(all[i]);
        }
        for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = finish(expected[i], i);
        return agree(state, c.last_line(device), expected, tolerance);
    }

    [[nodiscard]] std::optional<Contender> by_cublas(
        cubex::ops::Precision precision = cubex::ops::Precision::full) const {
        const auto pointer = [&](const Matrix<T>& x) { return cubex::cuda_pointer(device.stream(), x.flat()); };
        const auto count = [](std::size_t extent) { return static_cast<int>(extent); };
        return peer::cublas(device,
                            {sizeof(T) == 4                  ? peer::Data::f32
                             : std::is_same_v<T, cubex::f16> ? peer::Data::f16
                                                             : peer::Data::bf16,
                             precision == cubex::ops::Precision::tf32 ? peer::Compute::tf32 : peer::Compute::f32,
                             count(sizes.rows),
                             count(sizes.columns),
                             count(sizes.depth),
                             sizes.a_by_columns,
                             sizes.b_by_columns,
                             pointer(a),
                             pointer(b),
                             pointer(c)});
    }

    cubex::Device device;
    Sizes sizes;
    Matrix<T> a, b, c;
};

inline void compare(benchmark::State& state, double teraflops, const Contender& ours, const char* name,
                    const std::optional<Contender>& other) {
    if (!other) return state.SkipWithMessage(std::string("there is no ") + name);
    state.SetLabel(name);
    race(state, teraflops, "TFLOP/s", ours, {*other});
}

// Of 4 x 32 heads.
struct Attention {
    static constexpr std::size_t length = 4096;

    Attention(const cubex::Device& on, std::size_t of_head, bool is_causal)
        : device(on),
          size(of_head),
          causal(is_causal),
          shape{length * 4 * 32, size},
          q(on, shape, -2, 2, 1),
          k(on, shape, -2, 2, 2),
          v(on, shape, -2, 2, 3),
          output(on, shape) {}

    // Of the last query, which sees every key.
    bool is_right(benchmark::State& state) const {
        const std::size_t first = shape.size() - length * size;
        const Numbers expected =
            attended(q.last_line(device), k.part(first, length * size), v.part(first, length * size));
        return agree(state, output.last_line(device), expected, tolerance<cubex::bf16>, 10);
    }
    [[nodiscard]] double teraflops() const {
        return (causal ? 2e-12 : 4e-12) * static_cast<double>(shape.size() * length);
    }
    [[nodiscard]] std::optional<Contender> by_torch(const std::string& name) const {
        return peer::torch(name + (causal ? "_causal" : "_full") + " bf16 " + std::to_string(length) + ' ' +
                           std::to_string(size));
    }

    cubex::Device device;
    std::size_t size;
    bool causal;
    Shape shape;
    Matrix<cubex::bf16> q, k, v, output;
};

}  // namespace bench
