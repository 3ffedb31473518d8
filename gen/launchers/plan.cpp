#include "launchers/plan.hpp"

#include "targets/cpp_printer.hpp"

namespace cubex::detail::gen {
namespace {

class PlanPrinter : public CppPrinter {
public:
    PlanPrinter(const Kernel& kernel, const Function& function, const std::vector<std::string>& steps)
        : CppPrinter(function), kernel_(kernel), steps_(steps) {}

private:
    [[nodiscard]] std::string math(const std::string& name) const override { return "CUBEX_DETAIL_MATH(" + name + ")"; }
    [[nodiscard]] bool follows_listing() const override { return false; }

    static std::string field(const Inst& inst) {
        const Slot slot = Slot::of(inst);
        std::string argument = concat("plan.arguments[", slot.parameter, ']');
        switch (slot.source) {
            case Source::length: return argument + ".size";
            case Source::list_length: return argument + ".item_count";
            case Source::shape: return concat(argument, ".shape[", slot.index, ']');
            case Source::stride: return concat(argument, ".strides[", slot.index, ']');
            case Source::present: return concat("u32(", argument, ".present)");
            case Source::address_low: return concat("u32(address_of(", argument, "))");
            case Source::device_cores: return "u32(plan.device_cores)";
            case Source::value:
                return concat("read_part<",
                              spell(inst.type.elem),
                              ">(",
                              argument,
                              ", ",
                              slot.index,
                              ", ",
                              slot.bytes,
                              ')');
            default: return argument;
        }
    }

    void print_chosen(const Inst& inst) {
        const Parameter& parameter = kernel_.parameters[Slot::of(inst).parameter];
        const std::string all = parameter.is_list ? concat(field(inst), ".listed()")
                                                  : concat("{&", field(inst), ", ", parameter.count, '}');
        statement(inst, concat("const Argument ", fresh(inst, "chosen"), " = item_of(", all, ", @0)"));
    }

    std::string shown(Value side) {
        const Elem elem = side->type.elem;
        const char* letter = elem == Elem::boolean ? "b" : is_float(elem) ? "d" : is_signed(elem) ? "I" : "U";
        return concat("{'", letter, is_float(elem) ? "', bit_cast<u64>(" : "', u64(", operand(side), ")}");
    }

    void print_launch(const Inst& inst) {
        std::string arguments;
        auto next = inst.args.begin();
        for (const Passing& passing : kernel_.launches[inst.number].arguments) {
            std::string argument;
            if (passing.kind == Passing::Kind::parameter) {
                argument = concat("plan.arguments[", passing.number, ']');
            } else if (passing.kind == Passing::Kind::slice) {
                argument = concat("slice(", operand(next[0]), ", ", operand(next[1]), ", ", operand(next[2]), ')');
                next += 3;
                if (passing.rank != 0) {
                    const std::string axes = fresh(inst, "axes");
                    const Values numbers(next, next + 2 * std::ptrdiff_t{passing.rank});
                    line(concat("const std::size_t ",
                                axes,
                                "[] = {",
                                join(numbers, ", ", [&](Value one) { return operand(one); }),
                                "};"));
                    argument = concat("with_axes(", argument, ", ", axes, ')');
                    next += std::ssize(numbers);
                }
            } else {
                const std::string scalar = fresh(inst, "scalar");
                line(concat("u8 ", scalar, '[', passing.number, "] = {};"));
                for (const auto& [offset, bytes] : passing.parts) {
                    line(concat("write_part(", scalar, ", ", offset, ", ", bytes, ", ", operand(*next++), ");"));
                }
                argument = concat("scalar_argument(", scalar, ')');
            }
            if (passing.as_tensor) {
                const std::string axis = fresh(inst, "axis");
                line(concat("std::size_t ", axis, "[2];"));
                argument = concat("as_tensor(", argument, ", ", axis, ')');
            }
            arguments += concat(arguments.empty() ? "" : ", ", argument);
        }
        const std::optional<std::size_t> step = kernel_.launches[inst.number].step;
        line(concat(step ? concat("launch(plan, ", steps_[*step]) : "pass_on(plan", ", {", arguments, "});"));
    }

    // The user's flags compile a plan, and may allow fusing.
    void print_unfused_product(const Inst& inst) {
        const std::string name = fresh(inst, "product");
        statement(inst, concat("const volatile $T ", name, " = $0 * $1"));
        alias(inst, fill(inst, concat("$T(", name, ')')));
    }

    void print(const Inst& inst) override {
        if (inst.op == Op::mul && is_float(inst.type.elem)) return print_unfused_product(inst);
        if (is_chosen_buffer(inst)) return print_chosen(inst);
        switch (inst.op) {
            case Op::count_ones: return define(inst, "u32(std::popcount(u32(@0)))");
            case Op::leading_zeros: return define(inst, "u32(std::countl_zero(u32(@0)))");
            case Op::length_of: return define(inst, "u64($0.size)");
            case Op::pointer: return define(inst, "address_of(@0)");
            case Op::cube_dim:
                return define(inst,
                              inst.number == all_axes ? "u32(plan.dim[0] * plan.dim[1] * plan.dim[2])"
                                                      : concat("u32(plan.dim[", inst.number, "])"));
            case Op::take_shared: {
                const Sizing room = Sizing::of(inst);
                return statement(
                    inst,
                    concat("take_shared(plan.shared, ", room.slot, ", @0, ", room.element_bytes, ", ", room.low, ')'));
            }
            case Op::argument:
            case Op::buffer: return alias(inst, field(inst));
            case Op::when: return line(concat(fill(inst, "if (!$0) return "), quote(inst.text), ';'));
            case Op::expects: {
                const std::string sides =
                    join(Values(inst.args.begin() + 1, inst.args.end()), ", ", [&](Value side) { return shown(side); });
                return line(concat(fill(inst, "if (!$0) unmet(plan, "), quote(inst.text), ", {", sides, "});"));
            }
            case Op::extent: return statement(inst, concat("plan.extent[", inst.number, "] = @0"));
            case Op::scratch: {
                const std::string name = fresh(inst, "scratch");
                statement(inst, concat("const Scratch ", name, "(plan, @0, ", inst.number, ')'));
                return alias(inst, name + ".argument()");
            }
            case Op::launch: return print_launch(inst);
            case Op::break_unless: return define(inst, "has_closed(plan, @0)");
            case Op::device_shared_bytes: return define(inst, "device_shared_bytes(plan)");
            case Op::terminate_: return line("return nullptr;");
            case Op::assume_uniform: return define(inst, "$0");
            default: return CppPrinter::print(inst);
        }
    }

    const Kernel& kernel_;
    const std::vector<std::string>& steps_;
};

}  // namespace

std::string emit_plan(const Kernel& kernel, const Function& function, const std::vector<std::string>& steps) {
    return PlanPrinter(kernel, function, steps).body() + "    return nullptr;\n";
}

}  // namespace cubex::detail::gen
