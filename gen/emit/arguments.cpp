#include "emit/arguments.hpp"

#include <algorithm>

#include "ir/errors.hpp"
#include "ir/text.hpp"

namespace cubex::detail::gen {

ArgumentBlock::ArgumentBlock(const Function& function) {
    std::map<u64, Field> used;
    walk(function.body, [&](const Inst& inst) {
        if (inst.op == Op::argument || inst.op == Op::buffer)
            used.insert({inst.number, {Slot::of(inst), inst.type, inst.text}});
    });
    // With the wide fields first there is no padding.
    for (const u32 size : {8U, 4U}) {
        for (auto& [slot, field] : used) {
            if (field.bytes() != size) continue;
            field.offset = bytes;
            bytes += size;
            fields.push_back(field);
        }
    }
    if (bytes > max_argument_bytes) {
        throw UserError(concat("its arguments take ",
                               bytes,
                               " bytes, and the most is ",
                               max_argument_bytes,
                               ": pass some in a buffer"));
    }
}

std::size_t ArgumentBlock::index_of(const Inst& inst) const {
    const auto found = std::ranges::find(fields, inst.number, [](const Field& field) { return field.slot.pack(); });
    return static_cast<std::size_t>(found - fields.begin());
}

}  // namespace cubex::detail::gen
