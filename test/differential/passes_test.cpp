// Random programs give the same on the simulator as they are made and as each GPU's emitter would get them.
#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <cstring>
#include <set>

#include "maker.hpp"
#include "passes/pipeline.hpp"
#include "sim/simulate.hpp"
#include "support/sequences.hpp"
#include "targets/cuda/lowering.hpp"
#include "targets/sim/emit.hpp"
#include "targets/sim/passes.hpp"
#include "targets/vulkan/lowering.hpp"

using namespace differential;
using namespace cubex::detail;

namespace {

u32 setting(const char* name, u32 otherwise) {
    const char* const given = std::getenv(name);
    return given != nullptr ? static_cast<u32>(std::stoul(given)) : otherwise;
}

Buffers run(const gen::Kernel& kernel, const gen::Function& function, u32 placed_bytes, u32 seed,
            sim::Settings settings) {
    const Shape shape = shape_of(seed);
    Buffers buffers(seed);
    sim::HostMemory memory;
    const auto enrol = [&](auto& items) {
        return memory.own.emplace(reinterpret_cast<u64>(items.data()), items.size() * sizeof items[0])->first;
    };
    const u64 addresses[] = {0, enrol(buffers.input), enrol(buffers.own), enrol(buffers.totals), enrol(buffers.notes)};

    std::vector<gen::Message> messages;
    const gen::sim::Encoded encoded =
        gen::sim::emit_sim(kernel, gen::sim::prepare_simulation(function, kernel.flags), messages, placed_bytes);
    std::vector<std::byte> block(encoded.block.bytes);
    for (const gen::ArgumentBlock::Field& field : encoded.block.fields) {
        const gen::Slot slot = field.slot;
        const u64 value = slot.source == Source::address      ? addresses[slot.parameter]
                          : slot.source == Source::length     ? buffers.input.size()
                          : slot.source == Source::cube_count ? shape.count[slot.index]
                                                              : 0;
        std::memcpy(&block[field.offset], &value, slot.bytes);
    }
    const sim::Code code({reinterpret_cast<const unsigned char*>(encoded.code.data()), encoded.code.size()});
    sim::simulate({code, settings, shape.count, shape.dim, 1, shape.fixed_dim, block, memory});
    return buffers;
}

// The second run has its units shuffled too.
std::string effect_of_passes(u32 seed, const gen::Lowering& lowering) try {
    const gen::Kernel kernel = random_kernel(seed);
    const u32 plane = lowering.target.plane_dim != 0 ? lowering.target.plane_dim : shape_of(seed).plane;
    const Buffers wanted = run(kernel, kernel.device, 0, seed, {.plane = plane});
    std::vector<gen::Message> messages;
    const gen::Lowered lowered =
        gen::lower_device(kernel, lowering, messages, setting("CUBEX_RANDOM_TRACE", 0) != 0 ? stdout : nullptr);
    return difference(run(kernel, lowered.function, lowered.shared_bytes, seed, {.plane = plane, .seed = seed + 1}),
                      wanted);
} catch (const std::exception& error) {
    return error.what();
}

// Every fourth program goes to the second target.
void check_programs(const gen::Lowering& usual, const gen::Lowering& rare) {
    const u32 first = setting("CUBEX_RANDOM_FIRST", 0);
    const u32 count = setting("CUBEX_RANDOM_PROGRAMS", 200);
    for (u32 seed = first; seed < first + count; ++seed) {
        CAPTURE(seed);
        CHECK(effect_of_passes(seed, seed % 4 == 3 ? rare : usual) == test::no_difference);
    }
}

}  // namespace

TEST_CASE("the passes for CUDA keep the meaning of random programs") {
    check_programs(gen::cuda::Architecture(80, false), gen::cuda::Architecture(75, false));
}

TEST_CASE("the passes for Vulkan keep the meaning of random programs") {
    check_programs(gen::vulkan::Profile(), gen::vulkan::Profile(~0U));
}

TEST_CASE("random programs hold every exact operation and every kind of control flow") {
    std::set<Op> seen;
    for (u32 seed = 0; seed < 200; ++seed)
        gen::walk(random_kernel(seed).device.body, [&](const gen::Inst& inst) { seen.insert(inst.op); });
    for (std::size_t row = 0; row < std::size(op_table); ++row) {
        const auto op = static_cast<Op>(row);
        const Rule rule = info(op).rule;
        const bool is_spelled =
            !is_among(op, OpGroup::partial, Op::highest_bit, Op::rounded, Op::assume_uniform, Op::device_cores);
        const bool is_exact = info(op).effect == Effect::pure && rule != Rule::special && rule != Rule::floating &&
                              rule != Rule::int_power;
        const bool is_wanted = is_among(op,
                                        OpGroup::vote,
                                        OpGroup::reduction,
                                        OpGroup::scan,
                                        OpGroup::shuffle,
                                        OpGroup::atomic_update,
                                        OpGroup::position) ||
                               is_among(op,
                                        Op::copysign,
                                        Op::round,
                                        Op::floor,
                                        Op::ceil,
                                        Op::trunc,
                                        Op::cast,
                                        Op::bit_cast,
                                        Op::line,
                                        Op::var,
                                        Op::local,
                                        Op::shared,
                                        Op::table) ||
                               is_among(op, Op::if_, Op::for_, Op::unroll, Op::loop, Op::call) ||
                               info(op).effect == Effect::jumps;
        CAPTURE(info(op).name);
        if (is_spelled && (is_exact || is_wanted)) CHECK(seen.contains(op));
    }
}

TEST_CASE("the comparison sees a program that has lost its stores") {
    struct Dropper : gen::Rewriter {
        Value rewrite(const gen::Inst& old) override {
            return old.op == Op::store && old.args[0]->op == Op::address && gen::root_of(old.args[0])->op == Op::buffer
                       ? nullptr
                       : copy(old);
        }
    };
    for (u32 seed = 0; seed < 10; ++seed) {
        const gen::Kernel kernel = random_kernel(seed);
        CHECK(difference(run(kernel, Dropper().run(kernel.device), 0, seed, {}),
                         run(kernel, kernel.device, 0, seed, {})) != test::no_difference);
    }
}
