// What kernels print, and how they fail.
#include <algorithm>
#include <bit>
#include <cstdio>

#include "runtime/mocked/fake.hpp"
#include "support/system.hpp"

using namespace test;

namespace {

struct Logging : Fake {
    Logging() {
        images[0].fields = fields;
        images[0].block_bytes = 12;
        for (Variant& each : variants) each.messages = messages;
    }

    // Launches a kernel that runs `body` on the log, with the header of its first message.
    void run(std::size_t which, const std::function<void(u32* log, u32 header)>& body) {
        gpu().kernel = [&](const Dispatched& work) { body(work.at<u32*>(0), work.at<u32>(8) << 16); };
        launch(device.stream(), {"check", {&variants[which], 1}}, {});
    }

    // What a synchronisation writes to stdout.
    std::string printed() {
        return captured(stdout, [&] { device.stream().synchronize(); });
    }

    static constexpr Message messages[] = {{"{{{}}} {} {} {}", "biuf"}, {"{} {} {}", "IUd"}, {"index {} is bad", "u"}};
    static constexpr Field fields[] = {{Source::log_address, 8, 0, 0, 0}, {Source::log_slot, 4, 0, 0, 8}};
    static inline Image images[] = {cubin(80)};
    static inline Variant variants[] = {variant("check", {}, images), variant("check_1", {}, images)};
};

void print(u32* log, std::initializer_list<u32> record) {
    const u32 at = log_layout::prints + log[log_layout::used];
    log[log_layout::used] += static_cast<u32>(record.size());
    if (at + record.size() <= log_layout::words) std::ranges::copy(record, log + at);
}

}  // namespace

TEST_CASE_METHOD(Logging, "prints appear once, at the next synchronisation") {
    device.stream().synchronize();
    CHECK(gpu().allocations == 0);
    run(0, [](u32* log, u32 header) { print(log, {header, 1, ~0U, ~0U, std::bit_cast<u32>(0.1F)}); });
    run(1, [](u32* log, u32 header) { print(log, {header + 1, ~1U, ~0U, 0, 1, 0, 0x3FF8'0000}); });
    CHECK(printed() == "{true} -1 4294967295 0.1\n-2 4294967296 1.5\n");
    run(0, [](u32*, u32) {});
    CHECK(printed().empty());
}

TEST_CASE_METHOD(Logging, "a full log says that prints were dropped") {
    run(0, [](u32* log, u32 header) {
        for (u32 i = 0; i < log_layout::words; ++i) print(log, {header, 0, 0, 0, 0});
    });
    const std::string out = printed();
    CHECK(std::ranges::count(out, '\n') == (log_layout::words - log_layout::prints) / 5 + 1);
    CHECK(out.ends_with("{false} 0 0 0\ncubex: the log was full, and later prints were dropped\n"));
}

TEST_CASE_METHOD(Logging, "a failure is thrown once, and names its kernel") {
    const auto fails = [](u32* log, u32 header) {
        log[log_layout::failed] = 1;
        log[log_layout::failure] = header + 2;
        log[log_layout::failure + 1] = 7;
    };
    const Buffer<int> buffer = device.upload({1});
    run(0, fails);
    CHECK_REFUSED(device.stream().synchronize(), kernel_failed, "cubex: check failed on fake:0 (Fake): index 7 is bad");
    run(1, fails);
    CHECK_REFUSED(buffer.download(), kernel_failed, "check (check_1) failed");
    run(0, [](u32*, u32) {});
    CHECK(buffer.download() == std::vector{1});
}
