#include "info/self_test.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <random>

#include "common/errors.hpp"
#include "cubex_checks.cubex.hpp"

namespace cubex::info {
namespace {

using Numbers = std::vector<float>;

// It leaves the last cube part empty.
constexpr std::size_t count = 4000;

template <class T> std::vector<T> drawn(std::size_t length, u32 bound = 0) {
    std::mt19937 bits(1);  // NOLINT(bugprone-random-generator-seed): every report is of the same data
    std::vector<T> values;
    while (values.size() < length)
        values.push_back(static_cast<T>(static_cast<u32>(bound != 0 ? bits() % bound : bits())));
    return values;
}

template <auto launch> Numbers on_words(const Device& device) {
    Buffer<float> y = device.upload(Numbers(count));
    launch(device.stream(), device.upload(drawn<u32>(count)), y);
    return y.download();
}

Numbers on_bytes(const Device& device) {
    Buffer<u8> y = device.upload(std::vector<u8>(count));
    cubex_checks::bytes(device.stream(), device.upload(drawn<u8>(count)), y.view(1, count - 3));
    const std::vector<u8> found = y.download();
    return {found.begin(), found.end()};
}

Numbers multiply(const Device& device) {
    constexpr std::size_t rows = 100;
    constexpr std::size_t columns = 64;
    std::vector<f16> small;
    for (const float whole : drawn<float>(rows * columns, 5)) small.emplace_back(whole);
    const Buffer<f16> a = device.upload(small);
    Buffer<float> y = device.allocate<float>(rows * columns);
    cubex_checks::product(device.stream(), tensor(a, {rows, columns}), tensor(y, {rows, columns}));
    return y.download();
}

struct Check {
    const char* name;
    Numbers (*run)(const Device&);
    float tolerance = 0;  // relative
};

constexpr Check checks[] = {{"integers", on_words<cubex_checks::integers>},
                            {"64-bit integers", on_words<cubex_checks::wide_integers>},
                            {"exp, sin and sqrt", on_words<cubex_checks::functions>, 1e-5F},
                            {"infinities, NaN and signed zeros", on_words<cubex_checks::special_floats>},
                            {"rounding to f16 and bf16", on_words<cubex_checks::halves>},
                            {"f64", on_words<cubex_checks::doubles>},
                            {"bytes in buffers", on_bytes},
                            {"shared memory", on_words<cubex_checks::shared_memory>},
                            {"plane operations", on_words<cubex_checks::planes>},
                            {"atomics", on_words<cubex_checks::atomics>},
                            {"a matrix product", multiply}};

bool passes(const Check& check, const Device& device, const Device& reference) try {
    const Numbers expected = check.run(reference);
    Numbers found;
    const std::vector<LaunchRecord> launches = launches_of([&] { found = check.run(device); });
    const auto [wrong, right] = std::ranges::mismatch(found, expected, [&](float a, float b) {
        return std::abs(a - b) <= check.tolerance * std::abs(b);
    });
    if (wrong != found.end()) {
        std::cout << "FAILED: element " << wrong - found.begin() << " is " << *wrong << ", and should be " << *right
                  << ", in " << launches.back().variant << '\n';
        return false;
    }
    std::cout << (launches.back().tensor_cores != TensorCores::none ? "passed, on tensor cores\n" : "passed\n");
    return true;
} catch (const Error& error) {
    const bool is_lacking = error.code() == ErrorCode::no_code;
    std::cout << (is_lacking ? "skipped: " : "FAILED: ") << detail::reason(error) << '\n';
    return is_lacking;
}

}  // namespace

int self_test(const Device& device, const Device& reference) {
    std::cout.precision(9);
    int failures = 0;
    for (const Check& check : checks) {
        // A driver may crash.
        std::cout << "  " << check.name << ": " << std::flush;
        failures += passes(check, device, reference) ? 0 : 1;
    }
    return failures;
}

}  // namespace cubex::info
