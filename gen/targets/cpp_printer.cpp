#include "targets/cpp_printer.hpp"

#include <cmath>

#include "ir/builder.hpp"
#include "ir/errors.hpp"
#include "ir/numbers.hpp"

namespace cubex::detail::gen {
namespace {

constexpr std::size_t max_inlined_length = 50;

std::string hexadecimal(u64 bits, int width) {
    char text[32];
    std::snprintf(text, sizeof text, width == 64 ? "u64{0x%llXU}" : "0x%llXU", static_cast<unsigned long long>(bits));
    return text;
}

std::string literal(const Inst& constant) {
    const Elem elem = constant.type.elem;
    std::string digits = spell_constant(constant);
    const std::string bits = hexadecimal(constant.number, bits_of(elem));
    if (is_float(elem)) {
        if (!std::isfinite(decode_float(constant.number, elem)))
            return concat("bit_cast<", spell(elem), ">(", bits, ')');
        return concat(digits,
                      digits.find_first_of(".e") == std::string::npos ? ".0" : "",
                      elem == Elem::f32 ? "F" : "");
    }
    if (elem == Elem::boolean) return digits;
    if (!is_signed(elem))
        return constant.number > 0xFFFF ? bits : elem == Elem::u64 ? concat("u64{", digits, '}') : digits + 'U';
    if (constant.number == mask_of(elem) / 2 + 1) return concat(spell(elem), '(', bits, ')');
    return elem == Elem::i64 ? concat("i64{", digits, '}') : digits;
}

// The name that C has for an operation on doubles.
const char* math_function(Op op) {
    switch (op) {
        case Op::rem: return "fmod";
        case Op::abs: return "fabs";
        case Op::round: return "rint";
        case Op::fma: return "fma";
        default: break;
    }
    if (is_among(op, OpGroup::fast)) return info(op).name + std::string_view("fast_").size();
    return info(op).rule == Rule::floating ? info(op).name : nullptr;
}

// Whether it is one call, which needs no brackets as an operand. A binary operator has a space on each side.
bool is_closed(std::string_view pattern) {
    int depth = 0;
    char last = ' ';
    for (const char next : pattern) {
        depth += next == '(' || next == '{' ? 1 : next == ')' || next == '}' ? -1 : 0;
        if (depth == 0 && next == ' ' && last != ',') return false;
        last = next;
    }
    return last == ')' || last == '}';
}

}  // namespace

CppPrinter::CppPrinter(const Function& function)
    : function_(function), uses_(count_uses(function)), homes_(uses_.size()), spelled_(uses_.size()) {
    survey(function.body);
}

void CppPrinter::survey(const Block& block) {
    for (const Inst* inst : block) {
        homes_[inst->id] = &block;
        for (const Value arg : inst->args) {
            if (homes_[arg->id] != &block) homes_[arg->id] = nullptr;
        }
        for (const Block& region : inst->regions) survey(region);
    }
}

std::string CppPrinter::body() {
    print_block(function_.body);
    return std::move(text_);
}

void CppPrinter::line(std::string_view text) {
    if (listed_ != nullptr) text_ += concat("#line ", listed_->line, ' ', quote(listed_->listing), '\n');
    text_.append(4 * depth_, ' ').append(text) += '\n';
}

std::string CppPrinter::fresh(const Inst& inst, const char* stem) {
    alias(inst, inst.label != nullptr ? concat(inst.label, "_v", names_++) : concat(stem, names_++));
    return spelled_[inst.id].text;
}

std::string CppPrinter::operand(Value value, bool bare) {
    if (value->is_constant()) {
        const std::string text = literal(*value);
        return !bare && text[0] == '-' ? concat('(', text, ')') : text;
    }
    const Spelled& known = spelled_[value->id];
    return !bare && known.compound ? concat('(', known.text, ')') : known.text;
}

std::string CppPrinter::fill(const Inst& inst, std::string_view pattern) {
    std::string text;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        const char mark = pattern[at];
        if (mark != '$' && mark != '@') {
            text += mark;
        } else if (const char key = pattern[++at]; key == 'T' || key == 'U') {
            text += type_name(key == 'T' ? inst.type : unsigned_of(inst.type.bits()));
        } else {
            text += operand(inst.args[static_cast<std::size_t>(key - '0')], mark == '@');
        }
    }
    return text;
}

void CppPrinter::define(const Inst& inst, std::string_view pattern) {
    std::string text = fill(inst, pattern);
    const bool movable = info(inst.op).effect == Effect::pure && uses_[inst.id] == 1 && homes_[inst.id] != nullptr &&
                         inst.label == nullptr;
    if (movable && text.size() <= max_inlined_length) {
        spelled_[inst.id] = {std::move(text), !is_closed(pattern) && inst.op != Op::extract};
    } else {
        line(uses_[inst.id] == 0 ? text + ';'
                                 : concat("const ", type_name(inst.type), ' ', fresh(inst), " = ", text, ';'));
    }
}

void CppPrinter::print_block(const Block& block) {
    ++depth_;
    for (auto at = block.begin(); at != block.end(); ++at) {
        const Inst& inst = **at;
        const bool is_listed = follows_listing() && inst.source != nullptr && inst.source->listing != nullptr;
        const Override from(listed_, is_listed ? inst.source : listed_);
        const bool starts =
            inst.op == Op::var && at + 1 != block.end() && at[1]->op == Op::store && at[1]->args[0] == &inst;
        if (starts) {
            line(concat(type_name(inst.type), ' ', fresh(inst, "var"), " = ", operand((*++at)->args[1]), ';'));
        } else {
            print(inst);
        }
    }
    --depth_;
}

void CppPrinter::print_branch(const Inst& branch) {
    const bool only_else = branch.regions[0].empty();
    line(fill(branch, only_else ? "if (!$0) {" : concat("if (", test_of(branch), ") {")));
    print_block(branch.regions[only_else ? 1 : 0]);
    if (!only_else && !branch.regions[1].empty()) {
        line("} else {");
        print_block(branch.regions[1]);
    }
    line("}");
}

// As bits, since an infinity or a NaN has no constant spelling.
void CppPrinter::print_table(const Inst& table) {
    const int bits = table.type.bits();
    line(concat("static const ", spell(unsigned_of(bits)), ' ', fresh(table, "table"), "[] = {"));
    constexpr std::size_t in_a_row = 6;
    for (std::size_t first = 0; first < table.args.size(); first += in_a_row) {
        std::string row = "   ";
        for (std::size_t i = first; i < std::min(first + in_a_row, table.args.size()); ++i) {
            row += concat(' ', hexadecimal(table.args[i]->number, bits), ',');
        }
        line(row);
    }
    line("};");
}

std::string CppPrinter::place(const Inst& address) {
    const Value root = address.args[0];
    const Step step = Step::of(address);
    if (root->op == Op::table && address.type != unsigned_of(address.type.bits()))
        return fill(address, "bit_cast<$T>($0[@1])");
    const bool plain = address.type == root->type && step.stride == address.type.bytes() && step.offset == 0;
    if (plain || (root->op != Op::buffer && root_of(root)->op != Op::shared)) return fill(address, "$0[@1]");
    // The cast stands outside `at`, since a template's argument would lose may_alias.
    return fill(address, concat("*($T*)at<", step.stride, ", ", step.offset, ">(@0, @1)"));
}

std::string CppPrinter::pattern_of(const Inst& inst) const {
    const Elem elem = inst.args.empty() ? Elem::none : inst.args[0]->type.elem;
    const bool truth = elem == Elem::boolean;
    const bool wraps = is_signed(elem);
    switch (inst.op) {
        case Op::add:
        case Op::sub:
        case Op::mul:
            return wraps ? concat("$T($U(@0) ", symbol(inst.op), " $U(@1))") : concat("$0 ", symbol(inst.op), " $1");
        case Op::eq:
        case Op::ne:
        case Op::lt:
        case Op::le: return concat("$0 ", symbol(inst.op), " $1");
        case Op::neg: return wraps ? "$T(0U - $U(@0))" : is_int(elem) ? "0U - $0" : "-$0";
        case Op::div:
        case Op::fast_div:
        case Op::native_div: return "$0 / $1";
        case Op::fast_recip: return "$T(1) / $0";
        case Op::native_rem: return "$0 % $1";
        case Op::native_shl: return wraps ? "$T($U(@0) << $1)" : "$0 << $1";
        case Op::native_shr: return "$0 >> $1";
        case Op::bit_and: return truth ? "$0 && $1" : "$0 & $1";
        case Op::bit_or: return truth ? "$0 || $1" : "$0 | $1";
        case Op::bit_xor: return truth ? "$0 != $1" : "$0 ^ $1";
        case Op::bit_not: return "~$0";
        case Op::logical_not: return "!$0";
        case Op::select: return "$0 ? $1 : $2";
        case Op::cast:
        case Op::native_cast: return "$T(@0)";
        case Op::bit_cast: return is_int(elem) && is_int(inst.type.elem) ? "$T(@0)" : "bit_cast<$T>(@0)";
        case Op::is_nan: return concat("bool(", math("isnan"), "(@0))");
        case Op::is_inf: return concat("bool(", math("isinf"), "(@0))");
        case Op::min: return "$0 < $1 ? $0 : $1";
        case Op::max: return "$0 < $1 ? $1 : $0";
        case Op::mul_hi: return wraps ? "i32(i64(@0) * $1 >> 32)" : "u32(u64(@0) * $1 >> 32)";
        case Op::count_ones: return "u32(__builtin_popcount(@0))";
        case Op::leading_zeros: return "$0 == 0U ? 32U : u32(__builtin_clz(@0))";
        case Op::fast_rsqrt: return concat("$T(1 / ", math("sqrt"), "(@0))");
        case Op::terminate_: return "return";
        case Op::load: return "$0";
        default: break;
    }
    const char* function = is_float(elem) ? math_function(inst.op) : nullptr;
    if (function == nullptr)
        throw InternalError(concat(info(inst.op).name, " of ", spell(elem), " has no spelling in C++"));
    constexpr const char* lists[] = {"(@0)", "(@0, @1)", "(@0, @1, @2)"};
    return concat(math(concat(function, elem == Elem::f32 ? "f" : "")), lists[inst.args.size() - 1]);
}

void CppPrinter::print(const Inst& inst) {
    switch (inst.op) {
        case Op::var: return line(concat(type_name(inst.type), ' ', fresh(inst, "var"), ';'));
        case Op::local:
            return line(concat(type_name(inst.type), ' ', fresh(inst, "local"), '[', inst.args[0]->number, "];"));
        case Op::table: return print_table(inst);
        case Op::shared:
            return statement(inst,
                             concat("$T* const ",
                                    fresh(inst, "shared"),
                                    " = ($T*)(arena + ",
                                    Sizing::of(inst).low,
                                    is_sized_at_launch(inst) ? " + $0)" : ")"));
        case Op::address: return alias(inst, place(inst));
        case Op::store:
            return statement(inst,
                             inst.args[0]->type == inst.args[1]->type
                                 ? "$0 = @1"
                                 : concat("$0 = ", type_name(inst.args[0]->type), "(@1)"));
        case Op::if_: return print_branch(inst);
        case Op::for_:
        case Op::loop: {
            const std::string i = inst.op == Op::for_ ? fresh(inst, "turn") : "";
            line(i.empty() ? "for (;;) {"
                           : fill(inst, concat("for ($T ", i, " = 0; ", i, " < $0; ", step_of(inst, i), ") {")));
            print_block(inst.regions[0]);
            return line("}");
        }
        case Op::break_: return line("break;");
        case Op::continue_: return line("continue;");
        default: return define(inst, pattern_of(inst));
    }
}

}  // namespace cubex::detail::gen
