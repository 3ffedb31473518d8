#include "targets/arguments.hpp"

#include <algorithm>

#include "ir/errors.hpp"
#include "ir/text.hpp"

namespace cubex::detail::gen {
namespace {

std::string field_name(const ArgumentBlock::Field& field, const Kernel& kernel) {
    const Slot slot = field.slot;
    const auto of_parameter = [&](const auto&... suffix) {
        const Parameter& parameter = kernel.parameters[slot.parameter];
        return concat(parameter.name, parameter.count != 0 ? concat(parameter.index) : "", '_', suffix...);
    };
    switch (slot.source) {
        case Source::address: return of_parameter("ptr");
        case Source::address_low: return of_parameter("low");
        case Source::tensor_map: return of_parameter("map");
        case Source::length: return of_parameter("len");
        case Source::shape: return of_parameter("shape", slot.index);
        case Source::reciprocal: return of_parameter("reciprocal", slot.index);
        case Source::stride: return of_parameter("stride", slot.index);
        case Source::present: return of_parameter("present");
        case Source::value: return of_parameter("value", slot.index != 0 ? concat(slot.index) : "");
        case Source::cube_base: return concat("cube_base_", "xyz"[slot.index]);
        case Source::cube_count: return concat("cube_count_", "xyz"[slot.index]);
        case Source::extent: return concat("extent_", "xyz"[slot.index]);
        case Source::device_cores: return "device_cores";
        case Source::log_address: return "log_words";
        case Source::log_slot: return "log_slot";
        case Source::constants: return "tables";
        case Source::locals: return "locals";
        case Source::arrivals: return "arrivals";
        case Source::list: return of_parameter("list");
        case Source::list_length: return of_parameter("count");
        case Source::shared_count: return concat("shared_count", slot.index);
        case Source::shared_offset: return concat("shared_offset", slot.index);
        default: return "zero";
    }
}

}  // namespace

ArgumentBlock::ArgumentBlock(const Function& function) {
    std::map<u64, Field> used;
    walk(function.body, [&](const Inst& inst) {
        if (is_field(inst)) used.insert({inst.number, {Slot::of(inst), inst.type, inst.text}});
    });
    // With the wide fields first there is no padding.
    for (const u32 size : {tensor_map_bytes, 8U, 4U}) {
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

std::vector<std::string> ArgumentBlock::names(const Kernel& kernel) const {
    std::vector<std::string> all;
    for (const Field& field : fields) {
        std::string name = field_name(field, kernel);
        while (std::ranges::find(all, name) != all.end()) name += 'x';
        all.push_back(name);
    }
    return all;
}

std::size_t ArgumentBlock::index_of(const Inst& inst) const {
    const auto found = std::ranges::find(fields, inst.number, [](const Field& field) { return field.slot.pack(); });
    return static_cast<std::size_t>(found - fields.begin());
}

}  // namespace cubex::detail::gen
