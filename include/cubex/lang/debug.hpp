// Printing and asserting from a kernel.
#pragma once
#include <cubex/lang/control.hpp>

namespace cubex::detail::front {

// The number of `{}` in a text, or -1 if a brace stands alone.
constexpr int count_blanks(const char* text) {
    int blanks = 0;
    for (; *text != '\0'; ++text) {
        if (*text != '{' && *text != '}') continue;
        if (text[0] == '{' && text[1] == '}') {
            ++blanks;
        } else if (text[1] != text[0]) {
            return -1;
        }
        ++text;
    }
    return blanks;
}

template <Text text, class... Ts> constexpr Fault format_fault() {
    return first_of({meet({sort_of<Ts>}).fault...,
                     unless(sort_of<Ts>.kind != Sort::Kind::record, Fault::bad_format)...,
                     unless(count_blanks(text.chars) == sizeof...(Ts), Fault::bad_format)});
}

template <Text text> using Worded = Make<Op::data, Words<text>, 0>;

}  // namespace cubex::detail::front

namespace cubex::lang {

/// `print_<"x is {}">(x)` writes a line to standard output when the host next waits for the stream.
template <detail::Text text, class... A>
constexpr detail::front::MakeUnless<detail::front::format_fault<text, detail::front::Type<A>...>(), detail::Op::print_,
                                    void, 0, detail::front::Worded<text>, A...>
print_(A...) {
    return {};
}

/// `assert_(c)` or `assert_<"x is {}">(c, x)`. Where `c` is false the unit carries on, and the host's next wait throws.
template <detail::Text text = "", class C, class... A>
constexpr detail::front::MakeUnless<detail::first_of({detail::condition_fault(detail::sort_of<detail::front::Type<C>>),
                                                      detail::front::format_fault<text, detail::front::Type<A>...>()}),
                                    detail::Op::assert_, void, 0, C, detail::front::Worded<text>, A...>
    assert_(C, A...) {
    return {};
}

}  // namespace cubex::lang
