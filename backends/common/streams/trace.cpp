#include "common/streams/trace.hpp"

#include <bit>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <cubex/ir/paths.hpp>
#include <utility>

#include "common/errors.hpp"
#include "common/platform/process.hpp"
#include "common/settings.hpp"

namespace cubex::detail {
namespace {

constexpr std::size_t most_pending = 4096;
constexpr std::string_view ending = "\n]\n";

std::string json_string(std::string_view words) {
    std::string out = "\"";
    for (const char c : words)
        out += c == '"' || c == '\\' ? std::string{'\\', c} : std::string(1, c < ' ' || c > '~' ? '?' : c);
    return out + '"';
}

std::string microseconds(double seconds) {
    return show_value('d', std::bit_cast<u64>(std::round(seconds * 1e9) / 1e3));
}

// It is whole after every write, so a program that dies leaves a trace too.
class File {
public:
    explicit File(const std::filesystem::path& path) : file_(platform::create_file(path)) {
        if (file_ != nullptr) return;
        const std::string why = std::strerror(errno);
        fail(ErrorCode::invalid_argument, {"cannot write CUBEX_TRACE \"", text_of(path), "\": ", why});
    }

    // Each event starts with a comma.
    void append(std::string events) {
        if (events.empty()) return;
        const std::scoped_lock lock(mutex_);
        if (std::exchange(empty_, false)) events.front() = '[';
        events += ending;
        std::fwrite(events.data(), 1, events.size(), file_);
        std::fseek(file_, -static_cast<long>(ending.size()), SEEK_CUR);
    }

    [[nodiscard]] double seconds() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - opened_).count();
    }

    std::atomic<u32> processes = 0;

private:
    std::FILE* file_;
    std::chrono::steady_clock::time_point opened_ = std::chrono::steady_clock::now();
    std::mutex mutex_;
    bool empty_ = true;
};

// Never destroyed, since it is written during the exit.
File& file() {
    static auto* const only = new File(platform::path_variable("CUBEX_TRACE"));
    return *only;
}

std::string naming(const char* what, u32 process, u32 thread, std::string_view name) {
    return concat(",\n", R"({"ph":"M","name":")", what, R"(","pid":)", process, R"(,"tid":)", thread) +
           concat(R"(,"args":{"name":)", json_string(name), "}}");
}

}  // namespace

std::unique_ptr<Trace> Trace::open(const Adapter& device) {
    if (setting("CUBEX_TRACE").empty()) return nullptr;
    auto trace = std::make_unique<Trace>();
    trace->process_ = ++file().processes;
    file().append(naming("process_name", trace->process_, 0, device.label()));
    return trace;
}

SharedMark Trace::begin(Queue& queue) {
    const std::scoped_lock lock(mutex_);
    if (!anchor_) {
        SharedMark anchor = queue.mark(true);
        anchor->wait();
        anchor_seconds_ = file().seconds();
        anchor_ = std::move(anchor);
    }
    return queue.mark(true);
}

void Trace::add(Span span) {
    const std::scoped_lock lock(mutex_);
    spans_.push_back(std::move(span));
    if (spans_.size() > most_pending) spans_.front().end->wait();
    write_ended();
}

void Trace::collect() noexcept try {
    const std::scoped_lock lock(mutex_);
    write_ended();
} catch (const Error&) {
    // The work that met a fault has no times.
    return;
}

void Trace::write_ended() {
    std::string events;
    for (; !spans_.empty() && spans_.front().end->passed(); spans_.pop_front()) {
        const Span& span = spans_.front();
        const u32 thread = span.stream + 1;
        named_.resize(std::max<std::size_t>(named_.size(), thread));
        if (!named_[span.stream]) events += naming("thread_name", process_, thread, concat("stream ", span.stream));
        named_[span.stream] = true;

        const double start = anchor_seconds_ + span.start->seconds_since(*anchor_);
        events += concat(",\n", R"({"ph":"X","cat":")", span.category, R"(","name":)", json_string(span.name));
        events += concat(R"(,"pid":)", process_, R"(,"tid":)", thread, R"(,"ts":)", microseconds(start));
        events += concat(R"(,"dur":)", microseconds(span.end->seconds_since(*span.start)));
        events += span.bytes != 0 ? concat(R"(,"args":{"bytes":)", span.bytes, "}}") : "}";
        // A driver's times may be floats, which lose microseconds over a long distance.
        if (start > anchor_seconds_ + 0.25) {
            anchor_ = span.start;
            anchor_seconds_ = start;
        }
    }
    file().append(std::move(events));
}

}  // namespace cubex::detail
