// A back end whose memory is the host's and whose kernels are lambdas, and launchers put together by hand.
#pragma once
#include <catch2/catch_test_macros.hpp>
#include <cstring>
#include <functional>

#include "common/device_state.hpp"
#include "cuda/architecture.hpp"
#include "runtime/refusal.hpp"

namespace test {

using namespace cubex;
using namespace cubex::detail;
using Kind = Parameter::Kind;

struct Dispatched {
    std::string variant;
    const Image* image;
    Triple count;
    Triple dim;
    std::vector<std::byte> block;
    bool overlaps;  // with the command before it

    template <class T> [[nodiscard]] T at(std::size_t offset) const {
        REQUIRE(offset + sizeof(T) <= block.size());
        T value;
        std::memcpy(static_cast<void*>(&value), block.data() + offset, sizeof(T));
        return value;
    }
};

// An sm_86 with 1 GiB, until a test says otherwise.
class FakeAdapter final : public cuda::NvidiaAdapter {
public:
    FakeAdapter();
    std::unique_ptr<Context> open() override;

    std::function<void(const Dispatched&)> kernel;
    bool recording = true;
    std::vector<Dispatched> dispatches;
    int contexts = 0;  // alive
    int loads = 0;
    int waits = 0;
    int allocations = 0;
    u64 allocated_bytes = 0;  // alive
    u64 taken_by_others = 0;
    double clock = 0;  // in seconds
    bool lost = false;
};

struct Fake {
    Fake() : state(std::make_unique<FakeAdapter>()) {}

    FakeAdapter& gpu() { return const_cast<FakeAdapter&>(static_cast<const FakeAdapter&>(state.adapter())); }
    const Dispatched& last() { return gpu().dispatches.at(gpu().dispatches.size() - 1); }

    DeviceState state;
    Device device = state.handle();
};

inline constexpr Image cubin(u16 architecture, const char* name = "sm_80") {
    return {{Backend::cuda, name, architecture, std::string_view(name).ends_with('a')}};
}
inline constexpr Image any_ampere[] = {cubin(80)};

// Takes a CubeCount, and has cubes of 64 units.
inline Variant variant(const char* name, std::span<const Parameter> parameters = {},
                       std::span<const Image> images = any_ampere) {
    return {name, Geometry::caller, {64, 1, 1}, 0, 32, false, parameters, images, {}, nullptr, {}};
}

}  // namespace test
