#include "ir/builder.hpp"
#include "ir/text.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class MessageLowerer : public Rewriter {
public:
    explicit MessageLowerer(std::vector<Message>& messages) : messages_(messages) {}

private:
    Value number(u64 value) { return constant(Elem::u32, value); }

    Values record_of(const Inst& old) {
        Values words(1);
        for (const Value value : args_of(old)) {
            const Value bits = value->type == Elem::boolean ? cast(value, Elem::u32)
                                                            : bit_cast(value, {Elem::u32, value->type.bits() / 32});
            for (int word = 0; word < bits->type.lanes; ++word) words.push_back(extract(bits, word));
        }
        const std::size_t index = enrol_message(messages_, old.text, args_of(old));
        words[0] = apply(Op::add,
                         {apply(Op::mul, {argument(Elem::u32, {Source::log_slot, 4}), number(65536)}), number(index)});
        return words;
    }

    Value rewrite(const Inst& old) override {
        if (old.op != Op::print_ && old.op != Op::fail) return copy(old);
        const Values words = record_of(old);
        const Value log = emit(Op::buffer, Elem::u32, {}, Slot{Source::log_address, 8}.pack());
        const auto word = [&](Value index, u32 past) { return address(Elem::u32, log, index, {4, 4 * past}); };
        const auto write = [&](Value index, u32 first) {
            for (const Value value : words) store(word(index, first++), value);
        };
        if (old.op == Op::fail) {
            // The log is in the host's memory, where an exchange by each of a million units would take seconds.
            const Value failed = word(number(0), log_layout::failed);
            if_(apply(Op::eq, {apply(Op::atomic_load, {failed}), number(0)}), [&] {
                const Value before = apply(Op::atomic_exchange, {failed, number(1)});
                if_(apply(Op::eq, {before, number(0)}), [&] { write(number(0), log_layout::failure); });
            });
            return nullptr;
        }
        // Once the log is full the count stops, so that it never wraps around.
        const Value used = word(number(0), log_layout::used);
        if_(apply(Op::le, {apply(Op::atomic_load, {used}), number(log_layout::room)}), [&] {
            const Value start = apply(Op::atomic_add, {used, number(words.size())});
            if_(apply(Op::le, {start, number(log_layout::room - words.size())}),
                [&] { write(start, log_layout::prints); });
        });
        return nullptr;
    }

    std::vector<Message>& messages_;
};

}  // namespace

Function lower_messages(const Function& function, std::vector<Message>& messages) {
    return MessageLowerer(messages).run(function);
}

}  // namespace cubex::detail::gen
