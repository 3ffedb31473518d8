// Segments, runs, binary search and the sparse product, beside CUB, Thrust and cuSPARSE.
#include <random>

#include "science/match.hpp"
#include "science/peers.hpp"
#include "support/vendor.hpp"

namespace {

using namespace bench;
namespace ops = cubex::ops;
using cubex::Device, cubex::f32, cubex::u32, cubex::u64;

// Lengths are spread evenly from 1 to twice the mean. With a mean of 0 they follow a power law, from 2 to 500,000.
std::vector<u32> offsets_for(u32 count, u32 mean) {
    std::minstd_rand random(count + mean);
    std::vector<u32> offsets{0};
    while (offsets.back() < count) {
        const double share = static_cast<double>(random()) / std::minstd_rand::max();
        const double length = mean == 0 ? std::min(2 / share, 5e5) : 1 + share * (2 * mean - 1);
        offsets.push_back(std::min(offsets.back() + static_cast<u32>(length), count));
    }
    return offsets;
}

struct Segments {
    Segments(const Device& device, u32 elements, u32 mean)
        : count(elements), offsets(hold(device.upload(offsets_for(count, mean)))) {
        // The segment of each element, from 1, by a scan of ones at their starts.
        const cubex::Stream& stream = device.stream();
        keys = hold(device.allocate<u32>(count));
        cubex::Buffer ones = device.allocate<u32>(offsets->size());
        stream.fill(ones, 1U);
        stream.fill(*keys, 0U);
        ops::scatter_add(stream, ones, 0, cubex::AnyTensor(*offsets).storage<cubex::i32>(), *keys);
        ops::inclusive_sum(stream, *keys, *keys);
    }

    [[nodiscard]] peer::Segments on(const Device& device) const {
        return {cubex::cuda_stream(device.stream()),
                pointer_to(device, offsets),
                pointer_to(device, keys),
                static_cast<int>(count),
                static_cast<int>(size())};
    }
    [[nodiscard]] std::size_t size() const { return offsets->size() - 1; }

    u32 count;
    Held<u32> offsets;
    Held<u32> keys;
};

using Call = void(const peer::Segments&, const void* input, void* output);

// `run(stream, segments, input, output)` makes a result for each segment, or for each element.
template <class T>
void add(const std::string& name, u32 count, u32 mean, bool reduces, const std::vector<Call*>& calls, const auto& run) {
    add_match(name + '/' + (mean == 0 ? "skewed" : std::to_string(mean)), "CUB", [=](const Device& device) {
        const Segments segments(device, count, mean);
        const Held<T> x = noise<T>(device, count);
        const Held<T> y = hold(device.allocate<T>(reduces ? segments.size() : count));
        const auto peers = [=] {
            std::vector<Contender> all;
            all.reserve(calls.size());
            for (Call* call : calls) {
                all.push_back(
                    on(device,
                       [call, given = segments.on(device), from = pointer_to(device, x), to = pointer_to(device, y)] {
                           call(given, from, to);
                       }));
            }
            return all;
        };
        return Match{[=] { run(device.stream(), segments, *x, *y); },
                     ends_of(device, y, y->size()),
                     peers,
                     4.0 * static_cast<double>(count + y->size() + segments.size())};
    });
}

std::vector<Contender> beside_cusparse(const Device& device, const peer::Segments& rows, void* columns, void* values,
                                       void* x, void* y) {
    static const peer::Vendor library("libcusparse.so.12");
    if (!library) return {};
    constexpr int of_i32 = 2;
    constexpr int of_f32 = 0;
    static const float one = 1;
    static const float zero = 0;
    const std::int64_t side = rows.segments;
    void* handle = nullptr;
    library.call("cusparseCreate", &handle);
    library.call("cusparseSetStream", handle, rows.stream);
    const std::shared_ptr<void> session(handle, library.function<void*>("cusparseDestroy"));
    std::vector<Contender> all;
    for (const int algorithm : {2, 3}) {
        void* matrix = nullptr;
        void* from = nullptr;
        void* to = nullptr;
        library.call("cusparseCreateCsr",
                     &matrix,
                     side,
                     side,
                     std::int64_t{rows.count},
                     rows.offsets,
                     columns,
                     values,
                     of_i32,
                     of_i32,
                     0,
                     of_f32);
        library.call("cusparseCreateDnVec", &from, side, x, of_f32);
        library.call("cusparseCreateDnVec", &to, side, y, of_f32);
        const auto with = [=, kept = session](const char* name, void* last) {
            library.call(name, handle, 0, &one, matrix, from, &zero, to, of_f32, algorithm, last);
        };
        std::size_t bytes = 0;
        with("cusparseSpMV_bufferSize", &bytes);
        const Held<u32> scratch = hold(device.allocate<u32>(bytes / 4 + 1));
        with("cusparseSpMV_preprocess", pointer_to(device, scratch));
        all.push_back(on(device, [with, scratch, room = pointer_to(device, scratch)] { with("cusparseSpMV", room); }));
    }
    return all;
}

// A square matrix, whose columns lie within `band` of the diagonal.
void add_product(const std::string& name, u32 mean, u32 band) {
    add_match("csr/" + name, "cuSPARSE", [=](const Device& device) {
        const Segments rows(device, 1 << 25, mean);
        const cubex::Stream& stream = device.stream();
        const auto side = static_cast<u32>(rows.size());
        const Held<f32> places = hold(device.allocate<f32>(rows.count));
        const Held<u32> columns = hold(device.allocate<u32>(rows.count));
        ops::uniform(stream, *places, {}, 0, std::min(band, side));
        ops::cast(stream, *places, *columns);
        if (band < side) ops::add(stream, *columns, *rows.keys, *columns);
        ops::minimum(stream, *columns, device.upload({side - 1}), *columns);
        const Held<f32> values = noise<f32>(device, rows.count, 1);
        const Held<f32> x = noise<f32>(device, side, 2);
        const Held<f32> y = hold(device.allocate<f32>(side));
        const auto peers = [=] {
            return beside_cusparse(device,
                                   rows.on(device),
                                   pointer_to(device, columns),
                                   pointer_to(device, values),
                                   pointer_to(device, x),
                                   pointer_to(device, y));
        };
        return Match{[=] { ops::csr_matvec(stream, *rows.offsets, *columns, *values, *x, *y); },
                     ends_of(device, y, side),
                     peers,
                     8.0 * rows.count + 12.0 * side};
    });
}

void add_search(u32 length) {
    add_match("search/" + std::to_string(length), "Thrust", [=](const Device& device) {
        constexpr u32 count = 1 << 23;
        const Held<u32> sorted = noise<u32>(device, length, 1);
        const Held<u32> values = noise<u32>(device, count);
        const Held<u32> places = hold(device.allocate<u32>(count));
        ops::sort(device.stream(), *sorted, *sorted);
        const auto peers = [=] {
            return std::vector{on(device, [=] {
                peer::lower_bounds(cubex::cuda_stream(device.stream()),
                                   pointer_to(device, sorted),
                                   static_cast<int>(length),
                                   pointer_to(device, values),
                                   count,
                                   pointer_to(device, places));
            })};
        };
        return Match{[=] { ops::lower_bound(device.stream(), *sorted, *values, *places); },
                     ends_of(device, places, count),
                     peers,
                     8.0 * count};
    });
}

[[maybe_unused]] const bool registered = [] {
    constexpr u32 count = 1 << 26;
    for (const u32 mean : {4U, 40U, 500U, 20'000U, 0U}) {
        add<f32>("segments/sum",
                 count,
                 mean,
                 true,
                 {peer::segmented_sum, peer::sum_by_key},
                 [](auto stream, auto& all, auto& x, auto& y) { ops::segmented_sum(stream, x, *all.offsets, y); });
        add<f32>(
            "segments/scan",
            count,
            mean,
            false,
            {peer::scan_by_key},
            [](auto stream, auto& all, auto& x, auto& y) { ops::segmented_inclusive_sum(stream, x, *all.offsets, y); });
        add<u32>("segments/sort",
                 count / 2,
                 mean,
                 false,
                 {peer::segmented_sort},
                 [](auto stream, auto& all, auto& x, auto& y) { ops::segmented_sort(stream, x, *all.offsets, y); });
    }
    for (const u32 mean : {2U, 16U, 500U}) {
        add<f32>("runs/sum_by_key",
                 count,
                 mean,
                 true,
                 {peer::sum_by_key},
                 [](auto stream, auto& all, auto& x, auto& y) {
                     cubex::Buffer kept = stream.template allocate<u32>(y.size());
                     cubex::Buffer runs = stream.template allocate<u64>(1);
                     ops::sum_by_key(stream, *all.keys, x, kept, y, runs);
                 });
        add<u32>("runs/unique", count, mean, true, {peer::unique}, [](auto stream, auto& all, auto&, auto& y) {
            cubex::Buffer runs = stream.template allocate<u64>(1);
            ops::unique(stream, *all.keys, y, runs);
        });
    }
    add_product("banded/5", 5, 64);
    add_product("banded/27", 27, 2000);
    add_product("banded/400", 400, 2000);
    add_product("random/16", 16, ~0U);
    add_product("random/skewed", 0, ~0U);
    for (const u32 length : {1000U, 1U << 20, 1U << 25}) add_search(length);
    return true;
}();

}  // namespace
