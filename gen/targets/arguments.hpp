// The argument block: what a lowered function asks of the host, laid out as a C struct would be.
#pragma once
#include "ir/kernel.hpp"

namespace cubex::detail::gen {

struct ArgumentBlock {
    struct Field {
        Slot slot;
        Type type;         // of the value, or of a buffer's elements
        const char* name;  // of the parameter, if it comes from one
        u32 offset = 0;

        [[nodiscard]] bool is_address() const {
            return slot.source == Source::address || slot.source == Source::log_address ||
                   slot.source == Source::constants || slot.source == Source::locals ||
                   slot.source == Source::arrivals || slot.source == Source::list;
        }
        [[nodiscard]] bool is_map() const { return slot.source == Source::tensor_map; }
        [[nodiscard]] u32 bytes() const { return is_map() ? tensor_map_bytes : is_address() ? 8 : type.bytes(); }
    };

    std::vector<Field> fields;
    u32 bytes = 0;

    ArgumentBlock() = default;
    // Throws UserError if it is too large.
    explicit ArgumentBlock(const Function& function);

    // A name in C++ for each field.
    [[nodiscard]] std::vector<std::string> names(const Kernel& kernel) const;
    // The field of an `argument` or a `buffer`.
    [[nodiscard]] std::size_t index_of(const Inst& inst) const;
};

}  // namespace cubex::detail::gen
