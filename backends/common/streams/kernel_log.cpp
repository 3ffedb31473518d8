#include "common/streams/kernel_log.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "common/device_state.hpp"
#include "common/errors.hpp"
#include "common/streams/formats.hpp"

namespace cubex::detail {
namespace {

constexpr u32 max_slot = 0xFFFF;

struct Logged {
    char type;
    u64 bits;
};

std::string substitute(const char* format, std::span<const Logged> values) {
    std::string out;
    while (*format != '\0') {
        const Blank blank = *format == '{' && !values.empty() ? Blank::at(format) : Blank{};
        if (blank.length != 0) {
            out += format_value(blank, values[0].type, values[0].bits);
            values = values.subspan(1);
            format += blank.length;
        } else {
            out += *format;
            format += (*format == '{' || *format == '}') && format[1] == *format ? 2 : 1;
        }
    }
    return out;
}

}  // namespace

KernelLog::Ticket KernelLog::enrol(const Launcher& launcher, const Variant& variant) {
    std::unique_lock lock(mutex_);
    if (!memory_) {
        constexpr u64 bytes = log_layout::words * sizeof(u32);
        memory_ = device_.context->allocate(bytes, Placement::pinned);
        if (!memory_) fail(ErrorCode::out_of_memory, {"there is no pinned memory for what it prints or asserts"});
        std::memset(memory_->host, 0, bytes);
        made_ = true;
    }
    auto found = slots_.find(&variant);
    if (found == slots_.end()) {
        if (writers_.size() == max_slot) {
            fail(ErrorCode::invalid_argument, {"more than ", max_slot, " kernels that print or assert share a stream"});
        }
        writers_.push_back({launcher.name, &variant});
        found = slots_.emplace(&variant, static_cast<u32>(writers_.size())).first;
    }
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

    std::vector<Logged> values;
    std::size_t next = 1;
    for (const char type : std::string_view(message.types)) {
        if (next + (log_layout::takes_two_words(type) ? 2 : 1) > words.size()) return std::nullopt;
        u64 bits = words[next++];
        if (log_layout::takes_two_words(type)) bits |= u64{words[next++]} << 32;
        values.push_back({type, bits});
    }
    return Record{&writer, substitute(message.text, values), next};
}

void KernelLog::print(std::span<const u32> records, bool overflowed) const {
    std::string lines;
    while (const std::optional<Record> record = decode(records)) {
        lines += record->text + '\n';
        records = records.subspan(record->words);
    }
    if (!records.empty() || overflowed) lines += "cubex: the log was full, and later prints were dropped\n";
    std::fwrite(lines.data(), 1, lines.size(), stdout);
    std::fflush(stdout);
}

void KernelLog::drain(const std::function<void()>& finish) {
    if (!made_) return;
    const std::scoped_lock lock(mutex_);
    const std::span words(reinterpret_cast<u32*>(memory_->host), log_layout::words);
    // Later work may be writing these two.
    if (std::atomic_ref(words[log_layout::used]) == 0 && std::atomic_ref(words[log_layout::failed]) == 0) return;
    finish();

    const u32 used = words[log_layout::used];
    const bool failed = words[log_layout::failed] != 0;
    const std::span written = words.first(log_layout::prints + std::min(used, log_layout::room));
    if (used != 0 && !quiet_) print(written.subspan(log_layout::prints), used > log_layout::room);
    const std::optional<Record> record = decode(words.first(log_layout::prints).subspan(log_layout::failure));
    std::ranges::fill(written, 0);

    if (!failed) return;
    const std::string device = device_.adapter.label();
    if (!record) fail(ErrorCode::kernel_failed, {"a kernel failed on ", device, ", and its report is unreadable"});
    const std::string_view launcher = record->writer->launcher;
    const std::string_view variant = record->writer->variant->name;
    fail(ErrorCode::kernel_failed,
         {launcher, variant == launcher ? "" : concat(" (", variant, ")"), " failed on ", device, ": ", record->text});
}

}  // namespace cubex::detail
