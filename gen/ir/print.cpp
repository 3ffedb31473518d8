#include <unordered_map>

#include "ir/function.hpp"
#include "ir/numbers.hpp"
#include "ir/text.hpp"
#include "ir/tiles.hpp"
#include "ir/tree.hpp"

namespace cubex::detail::gen {
namespace {

class Printer {
public:
    std::string text;

    void print_block(const Block& block, std::size_t depth) {
        for (const Inst* inst : block) {
            text.append(2 * depth, ' ');
            if (inst->type.elem != Elem::none) {
                text += concat(name(inst),
                               ": ",
                               spell(inst->type.elem),
                               inst->type.is_tile()   ? concat('[', inst->type.rows, ", ", inst->type.columns, ']')
                               : inst->type.lanes > 1 ? concat('x', inst->type.lanes)
                                                      : "",
                               " = ");
            }
            text += concat(inst->precise ? "precise " : "", info(inst->op).name);
            if (!inst->args.empty()) text += ' ' + join(inst->args, ", ", [&](Value arg) { return name(arg); });
            text += detail(*inst) + '\n';
            for (const Block& region : inst->regions) {
                if (&region != inst->regions.data() && !region.empty()) text += std::string(2 * depth, ' ') + "else\n";
                print_block(region, depth + 1);
            }
        }
    }

private:
    static std::string detail(const Inst& inst) {
        std::string words = inst.text != nullptr ? ' ' + quote(inst.text) : "";
        if (inst.op == Op::address)
            return concat(" [stride ", Step::of(inst).stride, ", offset ", Step::of(inst).offset, ']');
        if (inst.op == Op::tile_map) return concat(" by ", info(Mapping::of(inst).op).name);
        if (inst.op == Op::argument || inst.op == Op::buffer) return words;
        return (inst.number != 0 || inst.op == Op::extract ? concat(" #", inst.number) : "") + words;
    }

    std::string name(Value value) {
        if (value == nullptr) return "null";
        if (value->is_constant()) return spell_constant(*value);
        return concat('%',
                      value->label != nullptr ? concat(value->label, '.') : "",
                      numbers_.try_emplace(value, numbers_.size()).first->second);
    }

    std::unordered_map<Value, std::size_t> numbers_;
};

}  // namespace

std::string print(const Function& function) {
    Printer printer;
    printer.print_block(function.body, 1);
    return printer.text;
}

}  // namespace cubex::detail::gen
