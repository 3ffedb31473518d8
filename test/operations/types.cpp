#include "types.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace operations {

Real Type::value(u64 word) const { return is_float() ? decode(word) : static_cast<Real>(wrap(word)); }

u64 Type::convert(Real number) const {
    if (kind == Kind::boolean) return number != 0 ? 1 : 0;
    if (is_integer()) {
        if (std::isnan(number)) return 0;
        const Real kept = std::clamp(number, static_cast<Real>(lowest()), static_cast<Real>(highest()));
        return static_cast<u64>(static_cast<Wide>(kept));
    }
    // Of the two doubles around a number, the odd one rounds into a narrower type as the number does.
    const auto near = static_cast<double>(number);
    const bool suits = bits == 64 || near == number || (std::bit_cast<u64>(near) & 1) != 0;
    return encode(suits ? near : std::nexttoward(near, number));
}

std::string Type::show(u64 word) const {
    std::ostringstream text;
    if (is_float()) {
        text.precision(bits == 64 ? 17 : 9);
        text << decode(word) << " (0x" << std::hex << word << ')';
    } else if (kind == Kind::signed_integer) {
        text << static_cast<i64>(word);
    } else {
        text << word;
    }
    return text.str();
}

}  // namespace operations
