// A hash that is the same in every release, since stored files hold its values.
#pragma once
#include <cubex/ir/elements.hpp>
#include <string>
#include <string_view>

namespace cubex::detail {

// FNV-1a.
class Digest {
public:
    constexpr Digest& add(std::string_view bytes) {
        for (const char byte : bytes) mix(static_cast<u8>(byte));
        return *this;
    }
    constexpr Digest& add(u64 number) {
        for (int shift = 0; shift < 64; shift += 8) mix(static_cast<u8>(number >> shift));
        return *this;
    }

    [[nodiscard]] constexpr u64 value() const { return value_; }

private:
    constexpr void mix(u8 byte) { value_ = (value_ ^ byte) * 0x100'0000'01B3; }

    u64 value_ = 0xCBF2'9CE4'8422'2325;
};

// Sixteen digits.
inline std::string hexadecimal(u64 number) {
    std::string digits(16, '0');
    for (auto at = digits.rbegin(); number != 0; ++at, number >>= 4) *at = "0123456789abcdef"[number & 15];
    return digits;
}

}  // namespace cubex::detail
