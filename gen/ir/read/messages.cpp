// print_ and assert_.
#include <cubex/ir/blanks.hpp>

#include "ir/read/reader.hpp"

namespace cubex::detail::gen {
namespace {

constexpr std::size_t max_values = 60;

}  // namespace

// In a type that the host can print: of 64 bits if `widest`, and otherwise of at least 32.
Value Reader::printable(Value value, bool widest) {
    const Elem elem = value->type.elem;
    const bool wide = widest || bits_of(elem) == 64;
    if (elem == Elem::boolean) return value;
    if (!is_int(elem)) return cast(value, wide ? Elem::f64 : Elem::f32);
    return cast(value, is_signed(elem) ? (wide ? Elem::i64 : Elem::i32) : (wide ? Elem::u64 : Elem::u32));
}

// Adds the scalars of a value, and gives the text that shows them.
std::string Reader::show(const Operand& operand, std::string_view blank, Values& values) {
    if (!operand.form.is_record()) {
        require(Blank::at(std::string(blank).c_str()).suits(operand.form.sort.elem),
                "the format ",
                blank,
                " does not suit a member of type ",
                spell(operand.form.sort));
        for (int lane = 0; lane < operand.values[0]->type.lanes; ++lane)
            values.push_back(printable(extract(operand.values[0], lane), false));
        require(values.size() <= max_values, "a message may show at most ", max_values, " values, lanes included");
        const std::string blanks = detail::join(std::vector(operand.lanes(), blank), ", ");
        return operand.form.sort.lanes == 0 ? blanks : '[' + blanks + ']';
    }
    const TypeInfo& type = *operand.form.info;
    std::string parts;
    for (std::size_t i = 0; i < type.count; ++i) {
        const char* name = type.member(i).name;
        parts += concat(i == 0 ? "" : ", ",
                        name != nullptr ? concat(name, ": ") : "",
                        show(part_of(operand, i), blank, values));
    }
    if (type.is_tuple() || type.arrangement == Arrangement::complex) return '(' + parts + ')';
    return type.is_array() ? '[' + parts + ']' : "{{" + parts + "}}";
}

void Reader::read_message(const Tree& tree) {
    const bool asserts = tree.op == Op::assert_;
    const auto write = [&] {
        const std::span<const Tree> rest = std::span(tree.args).subspan(asserts ? 1 : 0);
        const std::vector<Operand> operands = read_values(rest.subspan(1));
        std::string text;
        Values values;
        auto next = operands.begin();
        for (const char* at = rest[0].type->text; *at != '\0'; ++at) {
            if (at[0] == '{' && at[1] != '{') {
                const std::string_view blank(at, static_cast<std::size_t>(Blank::at(at).length));
                text += show(alone(*next++), blank, values);
                at += blank.size() - 1;
            } else {
                if (*at == '{' || *at == '}') text += *at++;
                text += *at;
            }
        }
        if (asserts)
            text = concat("assertion failed: ",
                          escape_braces(spell(tree.args[0])),
                          text.empty() ? "" : ": ",
                          text,
                          escape_braces(spell_declarations(tree)));
        emit(asserts ? Op::fail : Op::print_, {}, values, 0, intern(text));
    };
    if (asserts) {
        if_(apply(Op::logical_not, {read_as(tree.args[0], Elem::boolean)}), write);
    } else {
        write();
    }
}

}  // namespace cubex::detail::gen
