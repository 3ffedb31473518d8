// Making vectors and buffers, and comparing them with a short message.
#pragma once
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "support/device.hpp"

namespace test {

/// `make(i)` for each `i` below `count`.
template <class T, class Make> std::vector<T> tabulate(std::size_t count, Make make) {
    std::vector<T> values;
    values.reserve(count);
    for (std::size_t i = 0; i < count; ++i) values.push_back(static_cast<T>(make(i)));
    return values;
}

template <class T> std::vector<T> counting(std::size_t count, long first = 0) {
    return tabulate<T>(count, [=](std::size_t i) { return first + static_cast<long>(i); });
}

template <class T> cubex::Buffer<T> upload(const std::vector<T>& values) { return device().upload(values); }
template <class T> cubex::Buffer<T> filled(std::size_t count, T value = {}) {
    return upload(std::vector<T>(count, value));
}
inline cubex::Stream stream() { return device().stream(); }

inline constexpr std::string_view no_difference;

/// Says where two sequences first differ.
template <class T> std::string difference(const std::vector<T>& got, const std::vector<T>& wanted) {
    if (got.size() != wanted.size())
        return std::to_string(got.size()) + " elements, and not " + std::to_string(wanted.size());
    const auto [a, b] = std::mismatch(got.begin(), got.end(), wanted.begin());
    if (a == got.end()) return {};
    return "[" + std::to_string(a - got.begin()) + "] is " + std::to_string(static_cast<double>(*a)) + ", and not " +
           std::to_string(static_cast<double>(*b));
}
template <class T> std::string difference(const cubex::Buffer<T>& got, const std::vector<T>& wanted) {
    return difference(got.download(), wanted);
}

/// Keeps the source of a long expected value out of the message.
inline void check_same(const char* kernel, const std::string& how) {
    CAPTURE(kernel);
    CHECK(how == no_difference);
}

}  // namespace test

/// Takes a buffer or a vector, and then a vector or a braced list.
#define CHECK_ELEMENTS(...) CHECK(test::difference(__VA_ARGS__) == test::no_difference)
