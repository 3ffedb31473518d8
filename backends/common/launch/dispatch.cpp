#include "common/launch/dispatch.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "common/arithmetic.hpp"
#include "common/launch/launches.hpp"
#include "common/streams/hazards.hpp"
#include "common/streams/work.hpp"

namespace cubex::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "a number is cut to a field by keeping its first bytes");

// All that a field can be taken from.
struct Sources {
    const Argument* arguments;
    const Grid& grid;
    const KernelLog::Ticket& log;
    u64 cores;
    u64 constants;
    Sizes base;
};

u64 number(const Field& field, const Sources& from) {
    const auto argument = [&]() -> const Argument& { return from.arguments[field.parameter]; };
    switch (field.source) {
        case Source::address:
        case Source::address_low: return address_of(argument());
        case Source::length: return argument().size;
        case Source::shape: return argument().shape[field.index];
        case Source::reciprocal: return ~u64{0} / std::max<u64>(argument().shape[field.index], 1);
        case Source::stride: return argument().strides[field.index];
        case Source::present: return argument().present ? 1 : 0;
        case Source::cube_base: return from.base[field.index];
        case Source::cube_count: return from.grid.count[field.index];
        case Source::extent: return from.grid.extent[field.index];
        case Source::device_cores: return from.cores;
        case Source::log_address: return from.log.address;
        case Source::log_slot: return from.log.slot;
        case Source::constants: return from.constants;
        case Source::arrivals:
        case Source::locals: return from.grid.locals.allocation->address;
        case Source::list: return from.grid.lists->address_of(field.parameter);
        case Source::list_length: return argument().item_count;
        case Source::shared_count: return from.grid.sized.counts[field.index];
        case Source::shared_offset: return from.grid.sized.offsets[field.index];
        case Source::zero:
        case Source::tensor_map:
        case Source::value: break;
    }
    return 0;
}

// A copy of a known size is one instruction, and most fields have one of two.
void put(std::byte* place, const void* value, std::size_t bytes) {
    switch (bytes) {
        case 4: std::memcpy(place, value, 4); break;
        case 8: std::memcpy(place, value, 8); break;
        default: std::memcpy(place, value, bytes);
    }
}

void pack(const Image& image, const Program& program, const Sources& from, std::byte* block) {
    std::memset(block, 0, image.block_bytes);
    for (const Field& field : image.fields) {
        if (field.source == Source::value) {
            const auto* value = static_cast<const std::byte*>(from.arguments[field.parameter].value);
            put(block + field.offset, value + field.index, field.bytes);
        } else if (field.source == Source::tensor_map) {
            program.map_tensor(from.arguments[field.parameter], Box::of(field.index), block + field.offset);
        } else {
            const u64 value = number(field, from);
            put(block + field.offset, &value, std::min<std::size_t>(field.bytes, sizeof value));
        }
    }
}

Triple narrow(Sizes sizes) {
    return {static_cast<u32>(sizes[0]), static_cast<u32>(sizes[1]), static_cast<u32>(sizes[2])};
}

Region region_of(const Argument& memory) {
    return {memory.allocation, memory.offset, memory.size * memory.element_bytes};
}

// The counts of an indirect launch are among its arguments.
Touches touches_of(const Variant& variant, std::span<const Argument> arguments, const Grid& grid) {
    Touches touches;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const bool is_output = variant.parameters[i].kind == Parameter::Kind::out;
        for (const Argument& memory : memories_of(arguments[i]))
            is_output ? touches.write(region_of(memory)) : touches.read(region_of(memory));
    }
    touches.write(region_of(grid.locals));
    if (grid.lists != nullptr) touches.read({grid.lists->allocation(), 0, grid.lists->allocation()->bytes});
    if (!variant.messages.empty()) touches.write_log();
    return touches;
}

}  // namespace

void pack_arguments(const Image& image, const Program& program, std::span<const Argument> arguments, const Grid& grid,
                    std::byte* block) {
    pack(image, program, {arguments.data(), grid, {}, 0, program.constants, {}}, block);
}

u64 room_for_locals(const Variant& variant, const Image& image, const Grid& grid) {
    if (variant.together != 0) return sizeof(u32);
    constexpr u64 enough = 64 << 20;
    const u64 of_cube = image.local_bytes * volume(grid.dim);
    return of_cube == 0 ? 0 : std::clamp<u64>(enough / of_cube, 1, grid.count[0]) * of_cube;
}

const Program& prepare(OpenDevice& device, const Variant& variant, const Image& image, const Grid& grid) {
    if (image.block_bytes > max_argument_bytes) {
        fail(ErrorCode::invalid_argument,
             {"its arguments take ", image.block_bytes, " bytes, and the most is ", max_argument_bytes});
    }
    const Triple dim = narrow(grid.dim);
    const Program& program = device.programs.find(device, variant, image, dim, grid.shared_bytes);
    if (volume(dim) > program.max_cube_units) {
        fail(ErrorCode::invalid_argument,
             {"a cube of ", volume(dim), " units is too large: this kernel can have ", program.max_cube_units});
    }

    return program;
}

void dispatch(StreamState& stream, const Launcher& launcher, const Variant& variant, const Image& image,
              const Program& program, std::span<const Argument> arguments, const Grid& grid) {
    OpenDevice& device = stream.device;
    const Triple dim = narrow(grid.dim);
    const Work work(stream);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        for (const Argument& argument : memories_of(arguments[i])) {
            if (variant.parameters[i].kind == Parameter::Kind::out) {
                work.write_to(region_of(argument));
            } else {
                work.use(argument.allocation);
            }
        }
    }
    work.use(grid.locals.allocation);
    if (grid.lists != nullptr) work.use(grid.lists->allocation());
    if (stream.kind != StreamState::Kind::trial) note_launch(variant, image, grid);
    device.recent.add(variant.name);
    const KernelLog::Ticket log = variant.messages.empty() ? KernelLog::Ticket{} : stream.log->enrol(launcher, variant);
    const Touches touches = stream.kind == StreamState::Kind::graph ? touches_of(variant, arguments, grid) : Touches();
    work.run("kernel", variant.name, 0, [&](Queue& queue) {
        if (variant.together != 0) queue.fill(region_of(grid.locals), 0);
        CubeCount most = device.adapter.properties.max_cube_count;
        most.x -= most.x % variant.cluster;
        if (image.local_bytes != 0)
            most = CubeCount(std::min(most.x, grid.locals.size / (image.local_bytes * volume(dim))));
        Sources from{arguments.data(), grid, log, device.adapter.properties.cores, program.constants, {}};
        Sizes& base = from.base;
        alignas(16) std::byte block[max_argument_bytes];
        for (base[2] = 0; base[2] < grid.count[2]; base[2] += most.z) {
            for (base[1] = 0; base[1] < grid.count[1]; base[1] += most.y) {
                for (base[0] = 0; base[0] < grid.count[0]; base[0] += most.x) {
                    Sizes part{};
                    for (std::size_t axis = 0; axis < 3; ++axis)
                        part[axis] = std::min(most[axis], grid.count[axis] - base[axis]);
                    pack(image, program, from, block);
                    queue.dispatch({program,
                                    variant.name,
                                    narrow(part),
                                    dim,
                                    {block, image.block_bytes},
                                    grid.shared_bytes,
                                    touches.all});
                }
            }
        }
    });
}

}  // namespace cubex::detail
