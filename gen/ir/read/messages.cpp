// print_ and assert_.
#include "ir/read/reader.hpp"

namespace cubex::detail::gen {
namespace {

constexpr std::size_t max_values = 60;

std::string escape_braces(const std::string& text) {
    std::string escaped;
    for (const char c : text) escaped.append(c == '{' || c == '}' ? 2 : 1, c);
    return escaped;
}

}  // namespace

// In a type that the host can print: of 64 bits if `widest`, and otherwise of at least 32.
Value Reader::printable(Value value, bool widest) {
    const Elem elem = value->type.elem;
    const bool wide = widest || bits_of(elem) == 64;
    if (elem == Elem::boolean) return value;
    if (!is_int(elem)) return cast(value, wide ? Elem::f64 : Elem::f32);
    return cast(value, is_signed(elem) ? (wide ? Elem::i64 : Elem::i32) : (wide ? Elem::u64 : Elem::u32));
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
            if (at[0] == '{' && at[1] == '}') {
                const Operand operand = alone(*next++);
                for (int lane = 0; lane < operand.values[0]->type.lanes; ++lane)
                    values.push_back(printable(extract(operand.values[0], lane), false));
                const std::string blanks = detail::join(std::vector<const char*>(operand.lanes(), "{}"), ", ");
                text += operand.form.sort.lanes == 0 ? blanks : '[' + blanks + ']';
                ++at;
            } else {
                if (*at == '{' || *at == '}') text += *at++;
                text += *at;
            }
        }
        if (values.size() > max_values)
            throw UserError(concat("a message may show at most ", max_values, " values, lanes included"), source);
        if (asserts)
            text = concat("assertion failed: ", escape_braces(spell(tree.args[0])), text.empty() ? "" : ": ", text);
        emit(asserts ? Op::fail : Op::print_, {}, values, 0, intern(text));
    };
    if (asserts) {
        if_(apply(Op::logical_not, {read_as(tree.args[0], Elem::boolean)}), write);
    } else {
        write();
    }
}

}  // namespace cubex::detail::gen
