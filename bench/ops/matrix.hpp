// Random operands for a benchmark, and the check of its result.
#pragma once
#include <cubex/ops.hpp>
#include <memory>

#include "support/race.hpp"

namespace bench {

using Numbers = std::vector<double>;

struct Shape {
    std::size_t rows;
    std::size_t columns;

    [[nodiscard]] std::size_t size() const { return rows * columns; }
    [[nodiscard]] std::string name() const {
        return (rows == 1 ? "" : std::to_string(rows) + 'x') + std::to_string(columns);
    }
};

template <class T> inline constexpr double tolerance = sizeof(T) == 4 ? 1e-4 : 8e-3;

// A matrix that lives as long as the lambdas that copy it.
template <class T> class Matrix {
public:
    // All its bits are set, which is a NaN.
    Matrix(const cubex::Device& device, Shape shape)
        : shape_(shape), buffer_(std::make_shared<cubex::Buffer<T>>(device.allocate<T>(shape.size()))) {
        device.stream().fill(bytes(), 0xFF);
    }
    Matrix(const cubex::Device& device, Shape shape, double low, double high, cubex::u64 seed = 1)
        : Matrix(device, shape) {
        cubex::ops::uniform(device.stream(), flat(), {seed}, low, high);
    }

    [[nodiscard]] cubex::View<T> flat() const { return *buffer_; }
    [[nodiscard]] cubex::Tensor<T, 2> whole() const { return tensor(flat(), {shape_.rows, shape_.columns}); }
    [[nodiscard]] cubex::View<cubex::u8> bytes() const { return cubex::AnyTensor(flat()).storage<cubex::u8>(); }

    [[nodiscard]] Numbers part(std::size_t first, std::size_t count) const {
        Numbers numbers;
        numbers.reserve(count);
        for (const T value : flat().view(first, count).download()) numbers.push_back(static_cast<double>(value));
        return numbers;
    }
    // The last row, or with an axis of 0 the last column.
    [[nodiscard]] Numbers last_line(const cubex::Device& device, int axis = 1) const {
        if (axis == 1) return part(shape_.size() - shape_.columns, shape_.columns);
        const Matrix column(device, {1, shape_.rows});
        const cubex::View<T> from_last = flat().view(shape_.columns - 1, shape_.size() - shape_.columns + 1);
        cubex::ops::copy(device.stream(), tensor(from_last, {shape_.rows}, {shape_.columns}), column.flat());
        return column.part(0, shape_.rows);
    }

private:
    Shape shape_;
    std::shared_ptr<cubex::Buffer<T>> buffer_;
};

inline bool agree(benchmark::State& state, const Numbers& found, const Numbers& expected, double tolerance,
                  double scale = 1) {
    return check(
        state,
        expected.size(),
        tolerance,
        [&](std::size_t i) { return scale * found.at(i); },
        [&](std::size_t i) { return scale * expected[i]; });
}

}  // namespace bench
