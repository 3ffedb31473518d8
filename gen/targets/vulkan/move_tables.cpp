// A Vulkan driver gives every unit a copy of an array of constants, and NVIDIA's makes no pipeline for a large one.
#include "ir/builder.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

// A driver turns a smaller one into registers and selects.
constexpr std::size_t least_moved = 64;

bool is_moved(Value table) { return table->op == Op::table && table->args.size() >= least_moved; }

class TableMover : public Rewriter {
public:
    TableMover(const Function& old, std::string& constants) : constants_(constants), offsets_(old.pool.size()) {}

private:
    Value rewrite(const Inst& old) override {
        if (is_moved(&old)) {
            offsets_[old.id] = static_cast<u32>(constants_.size());
            for (const Value entry : old.args)
                constants_.append(reinterpret_cast<const char*>(&entry->number), old.type.bytes());
            constants_.resize((constants_.size() + 7) / 8 * 8);
            return emit(Op::buffer, Elem::u32, {}, Slot{Source::constants, 8}.pack());
        }
        if (old.op != Op::address || !is_moved(old.args[0])) return copy(old);
        return address(old.type, get(old.args[0]), get(old.args[1]), {old.type.bytes(), offsets_[old.args[0]->id]});
    }

    std::string& constants_;
    std::vector<u32> offsets_;  // by each table
};

}  // namespace

Function move_tables(const Function& function, std::string& constants) {
    return TableMover(function, constants).run(function);
}

}  // namespace cubex::detail::gen::vulkan
