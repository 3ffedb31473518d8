#include "common/errors.hpp"

#include <bit>
#include <charconv>

namespace cubex {

constexpr std::string_view error_prefix = "cubex: ";

Error::Error(ErrorCode code, const std::string& message)
    : std::runtime_error(detail::concat(error_prefix, message)), code_(code) {}

namespace detail {
namespace {

// Floats come out in the fewest digits that read back exactly, whatever the locale.
template <class Number> std::string digits(Number number) {
    char buffer[32];
    return {buffer, std::to_chars(buffer, buffer + sizeof buffer, number).ptr};
}

}  // namespace

void fail(ErrorCode code, std::initializer_list<Piece> pieces) { throw Error(code, concat(pieces)); }

std::string_view reason(const Error& error) { return std::string_view(error.what()).substr(error_prefix.size()); }

std::string show_value(char type, u64 bits) {
    switch (type) {
        case 'b': return bits != 0 ? "true" : "false";
        case 'i': return digits(static_cast<i32>(bits));
        case 'I': return digits(static_cast<i64>(bits));
        case 'f': return digits(std::bit_cast<f32>(static_cast<u32>(bits)));
        case 'd': return digits(std::bit_cast<f64>(bits));
        default: return digits(bits);
    }
}

}  // namespace detail
}  // namespace cubex
