#include "targets/sim/emit.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include <cubex/ir/encoding.hpp>
#include "ir/builder.hpp"
#include "ir/text.hpp"

namespace cubex::detail::gen::sim {
namespace {

using encoding::Instruction;

template <class T> void append(std::string& code, const T* items, std::size_t count) {
    static_assert(std::has_unique_object_representations_v<T>, "padding would make the output differ between runs");
    if (count != 0) code.append(reinterpret_cast<const char*>(items), count * sizeof(T));
}

class Encoder {
public:
    Encoder(const Kernel& kernel, const Function& function, std::vector<Message>& messages)
        : kernel_(kernel),
          messages_(messages),
          used_(function.pool.size()),
          where_(function.pool.size()),
          declared_(function.pool.size()) {
        mark(function.body);
        Builder fields;
        for (const Inst& inst : function.pool) {
            if (!used_[inst.id]) continue;
            if (is_field(inst)) fields.emit(inst.op, inst.type, {}, inst.number, inst.text);
            if (!inst.is_constant()) continue;
            where_[inst.id] = reserve(1);
            constants_.push_back(inst.number);
        }
        block_ = ArgumentBlock(fields.function);
        encode_block(function.body);
    }

    Encoded finish(u32 placed_bytes) {
        const auto count = [](const auto& items) { return static_cast<u32>(items.size()); };
        const encoding::Header header{encoding::version,
                                      count(code_),
                                      count(memories_),
                                      count(constants_),
                                      count(data_),
                                      registers_,
                                      placed_bytes};
        std::string image;
        append(image, &header, 1);
        append(image, code_.data(), code_.size());
        append(image, memories_.data(), memories_.size());
        append(image, constants_.data(), constants_.size());
        return {block_, image + data_};
    }

private:
    void mark(const Block& block) {
        for (const Inst* inst : std::views::reverse(block)) {
            for (const Block& region : inst->regions) mark(region);
            const bool may_stop = inst->op == Op::in_bounds && inst->number == access_unchecked;
            if (info(inst->op).effect != Effect::pure || may_stop) used_[inst->id] = true;
            if (!used_[inst->id] || inst->op == Op::table) continue;
            for (const Value arg : inst->args) used_[arg->id] = true;
        }
    }

    u32 reserve(int count) {
        next_ += static_cast<u32>(count);
        registers_ = std::max(registers_, next_);
        return next_ - static_cast<u32>(count);
    }

    u32 text(const std::string& words) {
        const auto [at, added] = texts_.try_emplace(words, static_cast<u32>(data_.size()));
        if (added) data_.append(words.c_str(), words.size() + 1);
        return at->second;
    }

    u32 statement(const Tree* source) {
        const auto [at, added] = statements_.try_emplace(source, 0);
        if (added && source != nullptr) at->second = text(spell_statement(*source));
        return at->second;
    }

    [[nodiscard]] u32 here() const { return static_cast<u32>(code_.size()); }
    [[nodiscard]] u32 at(Value value) const { return where_[value->id]; }

    Instruction& add(Op op, const Inst& inst, Type type) {
        Instruction& made = code_.emplace_back();
        made.op = op;
        made.elem = type.elem;
        made.lanes = static_cast<u8>(type.lanes);
        made.statement = statement(inst.source);
        return made;
    }

    void copy(const Inst& inst, u32 to, Value from) {
        Instruction& made = add(Op::line, inst, from->type);
        made.result = to;
        made.args[0] = at(from);
    }

    // Copies values into a row of registers.
    u32 gather(const Inst& inst, std::span<const Value> values) {
        const u32 first = reserve(static_cast<int>(values.size()));
        for (u32 i = 0; i < values.size(); ++i) copy(inst, first + i, values[i]);
        return first;
    }

    u32 declare(const Inst& inst) {
        encoding::Memory memory{.bytes = inst.type.bytes(), .declared = here(), .kind = inst.op};
        const auto index = static_cast<u32>(memories_.size());
        if (inst.op == Op::buffer) {
            const Slot slot = Slot::of(inst);
            memory.is_chosen = is_chosen_buffer(inst);
            if (!memory.is_chosen) memory.offset = block_.fields[block_.index_of(inst)].offset;
            memory.name = text(inst.text != nullptr ? inst.text : "the log");
            memory.changes =
                slot.source == Source::arrivals || (slot.source == Source::address && !kernel_.is_input(inst));
        } else if (inst.op == Op::table) {
            memory.name = text("a table");
            memory.offset = static_cast<u32>(data_.size());
            for (const Value entry : inst.args)
                data_.append(reinterpret_cast<const char*>(&entry->number), memory.bytes);
            memory.bytes *= static_cast<u32>(inst.args.size());
        } else {
            memory.name = text(inst.label != nullptr   ? inst.label
                               : inst.op == Op::shared ? "a shared array"
                                                       : "a local array");
            memory.offset = static_cast<u32>(inst.number);
            memory.changes = inst.op == Op::shared;
            Instruction& made = add(inst.op, inst, inst.type);
            made.link = index;
            made.args[0] = at(inst.args[0]);
        }
        memories_.push_back(memory);
        return index;
    }

    u32 access(const Inst& inst) {
        const Inst& place = *inst.args[0];
        const u32 result = inst.type.elem == Elem::none ? 0 : reserve(inst.type.lanes);
        if (place.op == Op::var && inst.op == Op::load) {
            copy(inst, result, &place);
            return result;
        }
        Instruction& made = add(place.op == Op::var ? Op::var : inst.op, inst, place.type);
        if (place.op == Op::var) {
            made.result = at(&place);
            made.args[0] = at(inst.args[1]);
            made.link = declared_[place.id];
            return 0;
        }
        const Inst& root = *root_of(&place);
        made.remote = place.args[0]->op == Op::shared_of;
        if (made.remote) made.end = at(place.args[0]->args[1]);
        if (is_chosen_buffer(root)) made.end = at(root.args[0]);
        Step step = Step::of(place);
        // widen_integers gives an array's elements 32 bits, and leaves the stride as it was.
        if (root.op == Op::local || root.op == Op::table) step.stride = std::max(step.stride, root.type.bytes());
        made.number = step.pack();
        made.result = result;
        made.link = at(&root);
        made.order = is_atomic(inst.op) ? static_cast<Order>(inst.number) : Order::relaxed;
        made.args[0] = at(place.args[1]);
        made.args[1] = at(place.args[2]);
        for (std::size_t i = 1; i < inst.args.size(); ++i) made.args[i + 1] = at(inst.args[i]);
        return result;
    }

    void message(const Inst& inst) {
        const std::span<const Value> values = std::span(inst.args).subspan(2);
        const std::size_t index = enrol_message(messages_, inst.text, values);
        const u32 first = gather(inst, values);
        Instruction& made = add(inst.op, inst, {});
        made.number = index;
        made.link = at(inst.args[0]);
        made.args[0] = at(inst.args[1]);
        made.args[1] = first;
        made.text = text(messages_[index].types);
    }

    u32 operation(const Inst& inst) {
        const u32 index = here();
        const u32 result = inst.type.elem == Elem::none ? 0 : reserve(inst.type.lanes);
        Instruction& made = add(inst.op, inst, inst.type);
        made.result = where_[inst.id] = result;
        made.number = inst.op == Op::argument ? block_.fields[block_.index_of(inst)].offset : inst.number;
        if (inst.op == Op::in_bounds) made.text = text(inst.text);
        for (std::size_t i = 0; i < inst.args.size(); ++i) made.args[i] = at(inst.args[i]);
        if (!inst.args.empty()) {
            made.operand = inst.args[0]->type.elem;
            made.operand_lanes = static_cast<u8>(inst.args[0]->type.lanes);
        }
        for (const Block& region : inst.regions) {
            code_[index].link = here();
            encode_block(region);
            code_[index].end = here();
        }
        return result;
    }

    // Returns the value's first register, or the number of a memory.
    u32 encode(const Inst& inst) {
        switch (inst.op) {
            case Op::shared_of:
            case Op::address: return 0;
            case Op::rounded:  // the simulator rounds every operation
            case Op::assume_uniform: return at(inst.args[0]);
            case Op::extract: return at(inst.args[0]) + static_cast<u32>(inst.number);
            case Op::line: return gather(inst, inst.args);
            case Op::var: declared_[inst.id] = here(); return reserve(inst.type.lanes);
            case Op::buffer:
            case Op::table:
            case Op::local:
            case Op::shared: return declare(inst);
            case Op::load:
            case Op::store: return access(inst);
            case Op::print_:
            case Op::fail: message(inst); return 0;
            default: return is_atomic(inst.op) || is_at_barrier(inst.op) ? access(inst) : operation(inst);
        }
    }

    // No value outlives its block, so the registers are free again afterwards.
    void encode_block(const Block& block) {
        const Override scope(next_, next_);
        for (const Inst* inst : block) {
            if (used_[inst->id]) where_[inst->id] = encode(*inst);
        }
    }

    const Kernel& kernel_;
    std::vector<Message>& messages_;
    std::vector<bool> used_;  // these three by a value's id
    std::vector<u32> where_;
    std::vector<u32> declared_;
    ArgumentBlock block_;
    std::vector<Instruction> code_;
    std::vector<encoding::Memory> memories_;
    std::vector<u64> constants_;
    std::string data_ = std::string(1, '\0');
    std::map<std::string, u32> texts_;
    std::map<const Tree*, u32> statements_;
    u32 next_ = 0;
    u32 registers_ = 1;  // an operand that an instruction lacks is register 0
};

}  // namespace

Encoded emit_sim(const Kernel& kernel, const Function& function, std::vector<Message>& messages, u32 placed_bytes) {
    return Encoder(kernel, function, messages).finish(placed_bytes);
}

}  // namespace cubex::detail::gen::sim
