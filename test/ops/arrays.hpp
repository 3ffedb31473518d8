// Tensors of any type and layout, whose elements the tests see as doubles in the order of their coordinates.
#pragma once
#include <cubex/ops.hpp>
#include <functional>
#include <limits>

#include "support/sequences.hpp"

namespace test {

using Shape = std::vector<std::size_t>;
using Numbers = std::vector<double>;
using Elem = cubex::ElementType;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

enum class Layout : cubex::u8 {
    dense,
    shifted,     // by one element, so that nothing is aligned
    padded,      // with a gap after every axis but the last, which keeps whole lines aligned
    aligned,     // with every row a multiple of 16 elements after the last, whatever its length
    spaced,      // with gaps between all elements, and no two axes that can be joined
    reversed,    // the first axis fastest
    last_first,  // the last axis slowest, and the others in order
};
inline constexpr Layout layouts[] = {Layout::dense, Layout::shifted, Layout::padded, Layout::spaced, Layout::reversed};

std::size_t size_of(const Shape& shape);
// The coordinates of the `index`th element, and the reverse, in which an extent of 1 is broadcast.
Shape coordinates(const Shape& shape, std::size_t index);
std::size_t index_of(const Shape& shape, const Shape& at);
// Calls `visit` with the indices of each row along an axis.
void for_each_row(const Shape& shape, std::size_t axis, const std::function<void(const Shape&)>& visit);

// Seeded by the count and `seed`. Integers take the whole parts.
Numbers random_numbers(std::size_t count, double low, double high, unsigned seed = 1);
// The nearest that the type holds.
double rounded(Elem elem, double value);
// Of a float's value, for one rounding. 0 for the rest.
double precision(Elem elem);
std::string name_of(Elem elem);

// An element's bytes, from a number and to one.
std::size_t bytes_of(Elem elem);
void put(Elem elem, cubex::u8* place, double value);
double get(Elem elem, const cubex::u8* place);

// Of each element, counted in elements from the first.
Shape places_of(const Shape& shape, const Shape& strides);

// A tensor that begins at the first of these bytes.
cubex::ops::Output tensor_in(const cubex::View<cubex::u8>& bytes, Elem elem, const Shape& shape, const Shape& strides);

class Array {
public:
    // With no values it is poisoned, as its gaps always are.
    Array(Elem elem, Shape shape, Layout layout = Layout::dense, const Numbers& values = {});
    static Array random(Elem elem, const Shape& shape, Layout layout, double low, double high, unsigned seed = 1) {
        return {elem, shape, layout, random_numbers(size_of(shape), low, high, seed)};
    }

    operator cubex::ops::Output() const;
    operator std::optional<cubex::ops::Input>() const { return cubex::ops::Output(*this); }

    // Also checks that the gaps are as they were.
    [[nodiscard]] Numbers values() const;
    [[nodiscard]] bool is_untouched() const;

private:
    Elem elem_;
    Shape shape_;
    Shape strides_;
    std::size_t first_ = 0;
    Shape places_;  // of each element, from the first
    mutable cubex::Buffer<cubex::u8> bytes_;
};

// Says where they first differ by more than `tolerance` times `floor` plus the expected size. NaN matches NaN.
std::string difference(const Numbers& found, const Numbers& expected, double tolerance, double floor = 0);

}  // namespace test

#define CHECK_NEAR(...) CHECK(test::difference(__VA_ARGS__) == test::no_difference)
#define CHECK_EXACT(array, ...) CHECK_NEAR((array).values(), __VA_ARGS__, 0.0)
