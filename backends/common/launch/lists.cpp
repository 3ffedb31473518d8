#include "common/launch/lists.hpp"

#include <algorithm>
#include <cstring>

#include "common/memory/overlap.hpp"
#include "common/memory/transfer.hpp"

namespace cubex::detail {
namespace {

// One buffer or tensor of a call, which is not empty.
struct Span {
    const Parameter* parameter;
    const Argument* argument;
    const Argument* memory;
    u64 start;
    u64 end;

    [[nodiscard]] bool is_output() const { return parameter->kind == Parameter::Kind::out; }
    [[nodiscard]] std::string label() const { return label_of(*parameter, *argument, *memory); }
};

std::string clash(const Span& output, const Span& other) {
    if (!overlap(*output.memory, *other.memory)) return {};
    const bool in_place = other.parameter->kind == Parameter::Kind::in_place;
    if (in_place && same_elements(*output.memory, *other.memory)) return {};
    return overlap_message(output.label(), other.label(), in_place);
}

}  // namespace

std::string label_of(const Parameter& parameter, const Argument& argument, const Argument& memory) {
    return parameter.is_list ? concat(parameter.name, "[", static_cast<u64>(&memory - argument.items), "]")
                             : parameter.name;
}

// The outputs in lists are sorted, so that each other buffer finds by bisection those that it may meet.
std::string overlap_in_lists(const Variant& variant, std::span<const Argument> arguments) {
    std::vector<Span> listed_outputs;
    std::vector<Span> plain_outputs;
    std::vector<Span> others;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        for (const Argument& memory : memories_of(arguments[i])) {
            if (memory.size == 0) continue;
            const u64 start = address_of(memory);
            const Span span{&variant.parameters[i],
                            &arguments[i],
                            &memory,
                            start,
                            start + memory.size * memory.element_bytes};
            (span.is_output() && span.parameter->is_list ? listed_outputs : others).push_back(span);
            if (span.is_output() && !span.parameter->is_list) plain_outputs.push_back(span);
        }
    }
    std::ranges::stable_sort(listed_outputs, {}, &Span::start);
    const auto pair =
        std::ranges::adjacent_find(listed_outputs, [](const Span& a, const Span& b) { return b.start < a.end; });
    if (pair != listed_outputs.end()) return clash(pair[0], pair[1]);

    for (const Span& other : others) {
        for (auto output = std::ranges::upper_bound(listed_outputs, other.start, {}, &Span::end);
             output != listed_outputs.end() && output->start < other.end;
             ++output) {
            if (std::string words = clash(*output, other); !words.empty()) return words;
        }
        if (!other.parameter->is_list) continue;
        for (const Span& output : plain_outputs) {
            if (std::string words = clash(output, other); !words.empty()) return words;
        }
    }
    return {};
}

ListTable::ListTable(const Plan& plan, std::span<const Argument> arguments) {
    std::vector<ListEntry> entries;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        offsets_.push_back(entries.size() * sizeof(ListEntry));
        if (!plan.variant.parameters[i].is_list) continue;
        for (const Argument& item : arguments[i].listed()) entries.push_back({detail::address_of(item), item.size});
        entries.push_back({0, 0});
    }
    const u64 bytes = entries.size() * sizeof(ListEntry);
    const Work work(Internals::state(plan.stream));
    // There a write would wait for the stream.
    if (work.stream.device.adapter.is_host()) {
        pinned_ = work.stream.device.pool.allocate_pinned(bytes, 1);
        std::memcpy(on_host(pinned_.region()), entries.data(), bytes);
    } else {
        write(work, {scratch_.emplace(plan, bytes, 1).argument().allocation, 0, bytes}, entries.data());
    }
}

}  // namespace cubex::detail
