#include "common/kernel_log.hpp"

#include <algorithm>
#include <cstdio>

#include "common/device_state.hpp"
#include "common/text.hpp"

namespace cubex::detail {
namespace {

constexpr u32 print_capacity = log_layout::words - log_layout::prints;
constexpr u32 max_slot = 0xFFFF;

bool takes_two_words(char type) { return type == 'I' || type == 'U' || type == 'd'; }

std::string substitute(std::string_view format, std::span<const std::string> values) {
    std::string out;
    while (!format.empty()) {
        if (format.starts_with("{}") && !values.empty()) {
            out += values.front();
            values = values.subspan(1);
            format.remove_prefix(2);
        } else {
            out += format.front();
            format.remove_prefix(format.starts_with("{{") || format.starts_with("}}") ? 2 : 1);
        }
    }
    return out;
}

}  // namespace

KernelLog::Ticket KernelLog::enrol(const Launcher& launcher, const Variant& variant) {
    std::unique_lock lock(mutex_);
    if (!memory_) {
        std::unique_ptr<Allocation> memory = device_.allocate(log_layout::words, sizeof(u32));
        queue_.clear({memory.get(), 0, memory->bytes});
        memory_ = std::move(memory);
    }
    auto found = slots_.find(&variant);
    if (found == slots_.end()) {
        if (writers_.size() == max_slot) {
            fail(ErrorCode::invalid_argument, {"more than ", max_slot, " kernels that print or assert share a stream"});
        }
        writers_.push_back({&launcher, &variant});
        found = slots_.emplace(&variant, static_cast<u32>(writers_.size())).first;
    }
    dirty_ = true;
    return {std::move(lock), memory_->address, found->second};
}

std::optional<KernelLog::Record> KernelLog::decode(std::span<const u32> words) const {
    if (words.empty()) return std::nullopt;
    const u32 slot = words[0] >> 16;
    const u32 index = words[0] & 0xFFFF;
    if (slot == 0 || slot > writers_.size()) return std::nullopt;
    const Writer& writer = writers_[slot - 1];
    if (index >= writer.variant->messages.size()) return std::nullopt;
    const Message& message = writer.variant->messages[index];

    std::vector<std::string> values;
    std::size_t next = 1;
    for (const char type : std::string_view(message.types)) {
        if (next + (takes_two_words(type) ? 2 : 1) > words.size()) return std::nullopt;
        u64 bits = words[next++];
        if (takes_two_words(type)) bits |= u64{words[next++]} << 32;
        values.push_back(show_value(type, bits));
    }
    return Record{&writer, substitute(message.text, values), next};
}

std::vector<u32> KernelLog::read(u32 first, u32 count) {
    std::vector<u32> words(count);
    if (count != 0) queue_.read({memory_.get(), first * sizeof(u32), count * sizeof(u32)}, words.data());
    return words;
}

void KernelLog::drain() {
    if (!dirty_) return;
    const std::scoped_lock lock(mutex_);
    if (!dirty_) return;

    const std::vector<u32> head = read(0, log_layout::prints);
    const u32 used = head[log_layout::used];
    const bool failed = head[log_layout::failed] != 0;
    const std::vector<u32> prints = read(log_layout::prints, std::min(used, print_capacity));
    if (used != 0 || failed) queue_.clear({memory_.get(), 0, memory_->bytes});
    dirty_ = false;

    std::string lines;
    std::span<const u32> rest = prints;
    while (const std::optional<Record> record = decode(rest)) {
        lines += record->text + '\n';
        rest = rest.subspan(record->words);
    }
    if (!rest.empty() || used > print_capacity) lines += "cubex: the log was full, and later prints were dropped\n";
    if (!lines.empty()) {
        std::fwrite(lines.data(), 1, lines.size(), stdout);
        std::fflush(stdout);
    }

    if (!failed) return;
    const std::string device = device_.adapter.label();
    const std::optional<Record> record = decode(std::span(head).subspan(log_layout::failure));
    if (!record) fail(ErrorCode::kernel_failed, {"a kernel failed on ", device, ", and its report is unreadable"});
    const std::string_view launcher = record->writer->launcher->name;
    const std::string_view variant = record->writer->variant->name;
    fail(ErrorCode::kernel_failed,
         {launcher, variant == launcher ? "" : text({" (", variant, ")"}), " failed on ", device, ": ", record->text});
}

}  // namespace cubex::detail
