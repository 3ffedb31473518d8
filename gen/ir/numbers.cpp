#include "ir/numbers.hpp"

#include <bit>
#include <cfenv>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <cubex/ir/rules.hpp>

#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "ir/tree.hpp"

namespace cubex::detail::gen {
namespace {

double read_rounding(const std::string& digits, int direction) {
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    std::fesetround(direction);
    const double value = strtod_l(digits.c_str(), nullptr, plain);
    std::fesetround(FE_TONEAREST);
    return value;
}

// Of the two doubles around an inexact number, the odd one rounds into any narrower type as the number itself would.
double read_for(std::string digits, Elem elem) {
    std::erase(digits, '\'');
    if (elem == Elem::f64) return read_rounding(digits, FE_TONEAREST);
    const double below = read_rounding(digits, FE_DOWNWARD);
    return (std::bit_cast<u64>(below) & 1) != 0 ? below : read_rounding(digits, FE_UPWARD);
}

}  // namespace

u64 encode_literal(const TypeInfo& literal, Elem elem, const Tree* statement) {
    const Sort sort = literal.sort;
    const auto refuse = [&] {
        return UserError(
            concat("the literal ", spell(Tree{Op::literal, 0, &literal, {}}), " does not fit ", spell(elem)),
            statement);
    };
    if (!fits(sort, elem)) throw refuse();
    if (is_int(elem)) return (sort.negative ? 0 - sort.magnitude : sort.magnitude) & mask_of(elem);

    const bool spelled = sort.kind == Sort::Kind::whole || literal.text != nullptr;
    double value = !spelled ? std::bit_cast<double>(sort.magnitude)
                            : read_for(literal.text != nullptr ? literal.text : concat(sort.magnitude), elem);
    if (sort.negative) value = -value;

    const u64 bits = encode_float(value, elem);
    const double kept = std::abs(decode_float(bits, elem));
    // fp8 saturates, so there a number fits if it is within half a step of the largest.
    const bool overflows = is_fp8(elem) ? std::abs(value) > (elem == Elem::e4m3 ? 464 : 61440) : std::isinf(kept);
    if (overflows && (spelled || std::isfinite(value))) throw refuse();
    return bits;
}

std::string spell_constant(const Inst& constant) {
    const Elem elem = constant.type.elem;
    if (elem == Elem::boolean) return constant.number != 0 ? "true" : "false";
    if (is_int(elem)) return is_signed(elem) ? concat(static_cast<i64>(constant.integer())) : concat(constant.number);
    const double value = decode_float(constant.number, elem);
    char digits[32];
    char* const end = digits + sizeof digits;
    return {
        digits,
        (elem == Elem::f64 ? std::to_chars(digits, end, value) : std::to_chars(digits, end, static_cast<float>(value)))
            .ptr};
}

}  // namespace cubex::detail::gen
