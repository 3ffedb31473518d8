// Printing and asserting from a kernel.
#pragma once
#include <cubex/ir/blanks.hpp>
#include <cubex/lang/control.hpp>

namespace cubex::detail::front {

// The generator checks the members of a record.
constexpr bool has_blanks_for(const char* text, std::initializer_list<Sort> values) {
    const Sort* value = values.begin();
    for (; *text != '\0'; ++text) {
        if (*text != '{' && *text != '}') continue;
        if (text[1] == text[0]) {
            ++text;
            continue;
        }
        const Blank blank = *text == '{' ? Blank::at(text) : Blank{};
        if (blank.length == 0 || value == values.end()) return false;
        if (value->kind != Sort::Kind::record && !blank.suits(meet({*value}).result.elem)) return false;
        ++value;
        text += blank.length - 1;
    }
    return value == values.end();
}

template <Text text, class... Ts> constexpr Fault format_fault() {
    return first_of(
        {meet({sort_of<Ts>}).fault..., unless(has_blanks_for(text.chars, {sort_of<Ts>...}), Fault::bad_format)});
}

template <Text text> using Worded = Make<Op::data, Words<text>, 0>;

}  // namespace cubex::detail::front

namespace cubex::lang {

/// `print_<"x is {}">(x)` writes a line to standard output when the host next waits for the stream. A blank may
/// have a format, as `{:8.3f}`, which each lane or member then takes.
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
