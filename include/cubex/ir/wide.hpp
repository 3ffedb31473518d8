// A signed integer of 128 bits, which standard C++ lacks. It wraps around.
#pragma once
#include <bit>
#include <cmath>
#include <compare>
#include <concepts>
#include <cubex/ir/elements.hpp>

namespace cubex::detail {

// Holds every value of every integer type, and their sums and quotients.
class Wide {
public:
    constexpr Wide() = default;

    template <std::integral T> constexpr Wide(T number) : low_(static_cast<u64>(number)) {
        if constexpr (std::is_signed_v<T>) high_ = number < 0 ? ~u64{0} : 0;
    }

    // Drops the fraction. The rest must fit.
    explicit Wide(double number) {
        const double size = std::abs(number);
        const Wide whole(static_cast<u64>(size * 0x1p-64), static_cast<u64>(std::fmod(size, 0x1p64)));
        *this = number < 0 ? -whole : whole;
    }

    explicit constexpr operator bool() const { return *this != 0; }
    template <std::integral T> explicit constexpr operator T() const { return static_cast<T>(low_); }

    // Rounds once, to the nearest float or double.
    template <std::floating_point T> explicit operator T() const {
        const Wide size = magnitude();
        const int spare = 64 - std::countl_zero(size.high_);
        const Wide kept = size >> spare;
        const T rounded = std::ldexp(static_cast<T>(kept.low_ | ((kept << spare) != size ? 1 : 0)), spare);
        return is_negative() ? -rounded : rounded;
    }

    friend constexpr bool operator==(Wide a, Wide b) = default;
    friend constexpr std::strong_ordering operator<=>(Wide a, Wide b) {
        return a.high_ != b.high_ ? static_cast<i64>(a.high_) <=> static_cast<i64>(b.high_) : a.low_ <=> b.low_;
    }

    friend constexpr Wide operator~(Wide a) { return {~a.high_, ~a.low_}; }
    friend constexpr Wide operator&(Wide a, Wide b) { return {a.high_ & b.high_, a.low_ & b.low_}; }
    friend constexpr Wide operator|(Wide a, Wide b) { return {a.high_ | b.high_, a.low_ | b.low_}; }

    // A count is from 0 to 127.
    friend constexpr Wide operator<<(Wide a, Wide count) {
        const u64 by = count.low_;
        if (by >= 64) return {a.low_ << (by - 64), 0};
        return {a.high_ << by | a.low_ >> 1 >> (63 - by), a.low_ << by};
    }
    friend constexpr Wide operator>>(Wide a, Wide count) {
        const u64 by = count.low_;
        const auto high = static_cast<i64>(a.high_);
        if (by >= 64) return high >> (by - 64);
        return {static_cast<u64>(high >> by), a.low_ >> by | a.high_ << 1 << (63 - by)};
    }

    friend constexpr Wide operator+(Wide a, Wide b) {
        const u64 low = a.low_ + b.low_;
        return {a.high_ + b.high_ + (low < a.low_ ? 1 : 0), low};
    }
    friend constexpr Wide operator-(Wide a, Wide b) {
        return {a.high_ - b.high_ - (a.low_ < b.low_ ? 1 : 0), a.low_ - b.low_};
    }
    friend constexpr Wide operator-(Wide a) { return 0 - a; }

    friend constexpr Wide operator*(Wide a, Wide b) {
        constexpr u64 half = 0xFFFF'FFFF;
        const u64 first = (a.low_ >> 32) * (b.low_ & half) + ((a.low_ & half) * (b.low_ & half) >> 32);
        const u64 second = (a.low_ & half) * (b.low_ >> 32) + (first & half);
        const u64 carried = (a.low_ >> 32) * (b.low_ >> 32) + (first >> 32) + (second >> 32);
        return {carried + a.high_ * b.low_ + a.low_ * b.high_, a.low_ * b.low_};
    }

    // These two round towards zero. Neither operand may be the least of all values.
    friend constexpr Wide operator/(Wide a, Wide b) {
        const Wide size = quotient(a.magnitude(), b.magnitude());
        return a.is_negative() != b.is_negative() ? -size : size;
    }
    friend constexpr Wide operator%(Wide a, Wide b) { return a - a / b * b; }

    constexpr Wide& operator+=(Wide other) { return *this = *this + other; }
    constexpr Wide& operator-=(Wide other) { return *this = *this - other; }
    constexpr Wide& operator*=(Wide other) { return *this = *this * other; }

private:
    constexpr Wide(u64 high, u64 low) : high_(high), low_(low) {}

    [[nodiscard]] constexpr bool is_negative() const { return static_cast<i64>(high_) < 0; }
    [[nodiscard]] constexpr Wide magnitude() const { return is_negative() ? -*this : *this; }

    static constexpr Wide quotient(Wide rest, Wide divisor) {
        if ((rest.high_ | divisor.high_) == 0) return rest.low_ / divisor.low_;
        Wide found;
        for (int bit = 126; bit >= 0; --bit) {
            if ((rest >> bit) < divisor) continue;
            rest -= divisor << bit;
            found += Wide{1} << bit;
        }
        return found;
    }

    u64 high_ = 0;
    u64 low_ = 0;
};

}  // namespace cubex::detail
