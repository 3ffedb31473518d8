// Running a kernel's rows and judging what they give.
#pragma once
#include <cubex/runtime.hpp>
#include <functional>

#include "expected.hpp"
#include "support/device.hpp"

namespace operations {

// Gives a word for each point, for each of the rows whose numbers it is told.
using Run = std::function<std::vector<u64>(const std::vector<u32>& choices, const std::vector<Point>&)>;

template <class T>
using Launcher = void (*)(const cubex::Stream&, u32, cubex::View<const T>, cubex::View<const T>, cubex::View<const T>,
                          cubex::View<u64>);

template <class T> T from_word(u64 word) { return std::bit_cast<T>(static_cast<Bits<T>>(word)); }

template <class T> Run through_buffers(Launcher<T> launcher) {
    return [launcher](const std::vector<u32>& choices, const std::vector<Point>& points) {
        const cubex::Device device = test::device();
        const std::size_t count = points.size();
        std::vector<T> operands(3 * count);
        for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = from_word<T>(points[i % count][i / count]);
        const cubex::Buffer<T> given = device.upload(operands);
        cubex::Buffer<u64> words = device.allocate<u64>(choices.size() * count);
        for (std::size_t i = 0; i < choices.size(); ++i) {
            launcher(device.stream(),
                     choices[i],
                     given.view(0, count),
                     given.view(count, count),
                     given.view(2 * count, count),
                     words.view(i * count, count));
        }
        return words.download();
    };
}

// What a launcher stores, given these arguments and then a buffer of `count` words.
template <class... Args> std::vector<u64> stored_words(std::size_t count, const auto& launcher, const Args&... args) {
    const cubex::Device device = test::device();
    cubex::Buffer<u64> words = device.upload(std::vector<u64>(count));
    launcher(device.stream(), args..., words);
    return words.download();
}

Setting device_setting(const Type& type, int index_bits = 32);

// Makes one assertion for each row, which shows its first wrong results. The kernel is told `base` plus the row.
void check(std::string_view where, const Setting& setting, std::vector<RowInfo> rows, const std::vector<Point>& points,
           const Run& run, u32 base = 0);

}  // namespace operations
