#include "ops/arrays.hpp"

#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

namespace test {
namespace {

using namespace cubex;
using detail::Internals;

constexpr u8 poison = 0x7B;

template <class Visit> void with_type(Elem elem, const Visit& visit) {
    [&]<class... Ts>() {
        ((elem == cubex::element_type_of<Ts> ? visit.template operator()<Ts>() : void()), ...);
    }.template operator()<bool, i8, u8, i16, u16, i32, u32, i64, u64, e4m3, e5m2, f16, bf16, f32, f64>();
}

}  // namespace

std::size_t bytes_of(Elem elem) { return static_cast<std::size_t>(detail::bits_of(elem) / 8); }

void put(Elem elem, u8* place, double value) {
    with_type(elem, [&]<class T> {
        T element{};
        if constexpr (std::is_integral_v<T>) {
            element = value < 0 ? static_cast<T>(static_cast<i64>(value)) : static_cast<T>(static_cast<u64>(value));
        } else {
            element = static_cast<T>(value);
        }
        std::memcpy(place, &element, sizeof element);
    });
}

double get(Elem elem, const u8* place) {
    double value = 0;
    with_type(elem, [&]<class T> {
        std::conditional_t<std::is_same_v<T, bool>, u8, T> element;
        std::memcpy(&element, place, sizeof element);
        value = static_cast<double>(element);
    });
    return value;
}

std::size_t size_of(const Shape& shape) {
    return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

Shape coordinates(const Shape& shape, std::size_t index) {
    Shape at(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) at[axis] = index % shape[axis];
    return at;
}

std::size_t index_of(const Shape& shape, const Shape& at) {
    std::size_t index = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        index = index * shape[axis] + at[at.size() - shape.size() + axis] % shape[axis];
    return index;
}

void for_each_row(const Shape& shape, std::size_t axis, const std::function<void(const Shape&)>& visit) {
    const auto at = shape.begin() + static_cast<std::ptrdiff_t>(axis);
    const std::size_t inner = size_of({at + 1, shape.end()});
    for (std::size_t row = 0; row < size_of({shape.begin(), at}) * inner; ++row)
        visit(tabulate<std::size_t>(*at, [&](std::size_t i) { return (row / inner * *at + i) * inner + row % inner; }));
}

Numbers random_numbers(std::size_t count, double low, double high, unsigned seed) {
    std::mt19937_64 engine(count * 1000 + seed);
    return tabulate<double>(count, [&](std::size_t) {
        return low + (high - low) * static_cast<double>(engine() >> 11) * 0x1p-53;
    });
}

double rounded(Elem elem, double value) {
    u8 bytes[8];
    put(elem, bytes, value);
    return get(elem, bytes);
}

double precision(Elem elem) {
    return elem == Elem::f16    ? 0x1p-11
           : elem == Elem::bf16 ? 0x1p-8
           : elem == Elem::f32  ? 0x1p-24
           : elem == Elem::f64  ? 0x1p-53
                                : 0;
}

std::string name_of(Elem elem) {
#define CUBEX_ROW(name, type, bits) #type,
    constexpr const char* names[] = {"void", CUBEX_DETAIL_ELEMS(CUBEX_ROW)};
#undef CUBEX_ROW
    return names[static_cast<int>(elem)];
}

Shape places_of(const Shape& shape, const Shape& strides) {
    Shape places{0};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const std::size_t extent = shape[axis];
        places = tabulate<std::size_t>(places.size() * extent,
                                       [&](std::size_t i) { return places[i / extent] + i % extent * strides[axis]; });
    }
    return places;
}

ops::Output tensor_in(const View<u8>& bytes, Elem elem, const Shape& shape, const Shape& strides) {
    std::optional<ops::Output> made;
    with_type(elem, [&]<class T> {
        const auto at_rank = [&]<std::size_t rank> {
            using Extents = std::span<const std::size_t, rank>;
            if (rank == shape.size())
                made = Tensor<T, rank>(Internals::view<T>(Internals::region(bytes)), Extents(shape), Extents(strides));
        };
        [&]<std::size_t... rank>(std::index_sequence<rank...>) {
            (at_rank.template operator()<rank>(), ...);
        }(std::index_sequence<1, 2, 3, 4, 8>{});
    });
    return made.value();
}

Array::Array(Elem elem, Shape shape, Layout layout, const Numbers& values)
    : elem_(elem),
      shape_(std::move(shape)),
      strides_(shape_.size()),
      first_(layout == Layout::shifted || layout == Layout::spaced ? 1 : 0) {
    std::size_t span = layout == Layout::spaced ? 2 : 1;
    for (std::size_t i = 0; i < shape_.size(); ++i) {
        const std::size_t back = layout == Layout::last_first ? (i + 1) % shape_.size() : i;
        const std::size_t axis = layout == Layout::reversed ? i : shape_.size() - 1 - back;
        strides_[axis] = span;
        span = span * std::max<std::size_t>(shape_[axis], 1) + (layout == Layout::padded   ? 16
                                                                : layout == Layout::spaced ? 1
                                                                                           : 0);
        if (layout == Layout::aligned) span = (span + 15) / 16 * 16;
    }
    places_ = places_of(shape_, strides_);
    std::vector<u8> bytes((first_ + span + 2) * bytes_of(elem), poison);
    for (std::size_t i = 0; i < values.size(); ++i)
        put(elem, &bytes[(first_ + places_.at(i)) * bytes_of(elem)], values[i]);
    bytes_ = upload(bytes);
}

Array::operator ops::Output() const {
    const std::size_t skipped = first_ * bytes_of(elem_);
    return tensor_in(bytes_.view(skipped, bytes_.size() - skipped), elem_, shape_, strides_);
}

Numbers Array::values() const {
    std::vector<u8> bytes = bytes_.download();
    Numbers numbers;
    for (const std::size_t place : places_) {
        numbers.push_back(get(elem_, &bytes[(first_ + place) * bytes_of(elem_)]));
        std::memset(&bytes[(first_ + place) * bytes_of(elem_)], poison, bytes_of(elem_));
    }
    const bool gaps_are_untouched = std::ranges::count(bytes, poison) == std::ssize(bytes);
    CHECK(gaps_are_untouched);
    return numbers;
}

bool Array::is_untouched() const {
    const std::vector<u8> bytes = bytes_.download();
    return std::ranges::count(bytes, poison) == std::ssize(bytes);
}

std::string difference(const Numbers& found, const Numbers& expected, double tolerance, double floor) {
    if (found.size() != expected.size()) return difference(found, expected);
    for (std::size_t i = 0; i < found.size(); ++i) {
        const double right = expected[i];
        if (found[i] == right || (std::isnan(found[i]) && std::isnan(right))) continue;
        if (std::isfinite(right) && std::abs(found[i] - right) <= tolerance * (floor + std::abs(right))) continue;
        char words[96];
        std::snprintf(words, sizeof words, "[%zu] is %.17g, and not %.17g", i, found[i], right);
        return words;
    }
    return {};
}

}  // namespace test
