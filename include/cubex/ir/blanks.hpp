// The blanks of a message that a kernel prints: `{}`, or with a format as std::format has it, such as `{:8.3f}`.
#pragma once
#include <cubex/ir/sorts.hpp>

namespace cubex::detail {

struct Blank {
    int length = 0;  // of its text, or 0 if that is no blank
    char fill = ' ';
    char align = 0;
    char sign = 0;
    bool has_prefix = false;
    bool has_zeros = false;
    int width = 0;
    int precision = -1;
    char type = 0;

    static constexpr bool is_one_of(char letter, const char* letters) {
        while (*letters != '\0' && *letters != letter) ++letters;
        return *letters != '\0';
    }

    // `text` begins with its opening brace.
    static constexpr Blank at(const char* text) {
        Blank blank;
        const char* next = text + 1;
        const auto take = [&](const char* letters) { return is_one_of(*next, letters) ? *next++ : '\0'; };
        const auto number = [&] {
            int value = 0;
            for (int digits = 0; digits < 3 && is_one_of(*next, "0123456789"); ++digits)
                value = 10 * value + (*next++ - '0');
            return value;
        };
        if (take(":") != 0) {
            if (*next != '\0' && !is_one_of(*next, "{}") && is_one_of(next[1], "<>^")) blank.fill = *next++;
            blank.align = take("<>^");
            blank.sign = take("+- ");
            blank.has_prefix = take("#") != 0;
            blank.has_zeros = take("0") != 0;
            blank.width = number();
            if (take(".") != 0) {
                if (!is_one_of(*next, "0123456789")) return {};
                blank.precision = number();
            }
            blank.type = take("bdoxXaAeEfFgG");
        }
        blank.length = *next == '}' ? static_cast<int>(next + 1 - text) : 0;
        return blank;
    }

    [[nodiscard]] constexpr bool suits(Elem elem) const {
        if (elem == Elem::boolean) return type == 0 && precision < 0 && sign == 0 && !has_prefix && !has_zeros;
        if (is_int(elem)) return precision < 0 && (type == 0 || is_one_of(type, "bdoxX"));
        return !has_prefix && !is_one_of(type, "bdoxX");
    }
};

}  // namespace cubex::detail
