// What a kernel may write to the log, as the runtime's Message has it.
#pragma once
#include <algorithm>
#include <span>
#include <string>

#include "ir/function.hpp"

namespace cubex::detail::gen {

struct Message {
    std::string text;
    std::string types;
    friend bool operator==(const Message&, const Message&) = default;
};

constexpr char letter_of(Elem elem) {
    if (elem == Elem::boolean) return 'b';
    return (is_float(elem) ? "fd" : is_signed(elem) ? "iI" : "uU")[bits_of(elem) / 64];
}

// The place of the message that shows these values, which is added if it is new.
inline std::size_t enrol_message(std::vector<Message>& messages, const char* text, std::span<const Value> values) {
    Message message{text, {}};
    for (const Value value : values) message.types += letter_of(value->type.elem);
    const auto index = static_cast<std::size_t>(std::ranges::find(messages, message) - messages.begin());
    if (index == messages.size()) messages.push_back(message);
    return index;
}

}  // namespace cubex::detail::gen
