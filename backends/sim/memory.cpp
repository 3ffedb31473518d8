// Buffers, arrays and the log.
#include <algorithm>
#include <cstring>
#include <cubex/ir/contract.hpp>

#include "common/arithmetic.hpp"
#include "sim/machine.hpp"
#include "sim/numbers.hpp"

namespace cubex::detail::sim {
namespace {

// The generator's own limit, which it can apply only to a length that is written as a literal.
constexpr u64 max_array_bytes = 1 << 30;

std::size_t bytes_of(Elem elem) { return static_cast<std::size_t>(bits_of(elem) / 8); }

u64 read_scalar(const std::byte* place, Elem elem) {
    u64 bits = 0;
    if (bits_of(elem) == 32) {
        std::memcpy(&bits, place, sizeof(u32));
    } else {
        std::memcpy(&bits, place, bytes_of(elem));
    }
    return elem == Elem::boolean ? u64{bits != 0} : bits;
}

// Returns whether that changed it.
bool write_scalar(std::byte* place, Elem elem, u64 bits) {
    const bool differs = read_scalar(place, elem) != cut(bits, elem);
    std::memcpy(place, &bits, bytes_of(elem));
    return differs;
}

u64 updated(const Instruction& inst, u64 old, u64 operand, u64 desired) {
    if (inst.op == Op::atomic_compare_exchange) return desired;
    if (is_among(inst.op, OpGroup::atomic_move)) return operand;
    return result_of(join_of(inst.op), inst.elem, old, operand);
}

Window buffer_at(const HostMemory& memory, u64 address) {
    u64 end = address;
    if (const auto next = memory.own.upper_bound(address); next != memory.own.begin())
        end = std::max(end, std::prev(next)->first + std::prev(next)->second);
    for (const auto& [first, bytes] : memory.adopted) {
        if (first <= address) end = std::max(end, first + bytes);
    }
    return {reinterpret_cast<std::byte*>(address), end - address, address};
}

}  // namespace

void Machine::open_buffers(Plane& plane) const {
    plane.locals.resize(code_.memories.size());
    for (const encoding::Memory& memory : code_.memories) {
        Window& window = plane.windows.emplace_back();
        if (memory.kind == Op::table) {
            // The language has no way to write to a table.
            window = {reinterpret_cast<std::byte*>(const_cast<char*>(code_.text(memory.offset))), memory.bytes};
        } else if (memory.kind == Op::buffer && !memory.is_chosen) {
            window = buffer_at(launch_.memory, read_scalar(&launch_.block[memory.offset], Elem::u64));
        }
    }
}

void Machine::declare(const Instruction& inst) {
    const encoding::Memory& memory = code_.memories[inst.link];
    Window& window = plane_->windows[inst.link];
    const u64 bytes = row(inst.args[0])[lowest(plane_->active)] * memory.bytes;
    if (bytes > max_array_bytes) stop(inst, {code_.text(memory.name), " of ", bytes, " bytes is too large"});
    if (inst.op == Op::local) {
        Locals& locals = plane_->locals[inst.link];
        locals.data.resize(bytes * width_);
        locals.in_use_until = 0;
        locals.written.assign(bytes * width_, 0);
        window = {locals.data.data(), bytes};
        return;
    }

    const u32 placed = code_.header.placed_bytes;
    std::vector<u64> key;
    if (placed == 0) {
        key = {inst.link, bytes};
        for (const Frame& frame : std::span(plane_->frames).subspan(1)) {
            if (code_.instructions[frame.opener].op == Op::unroll) key.push_back(frame.turn);
        }
    }
    const auto [at, added] = cluster_->arrays.try_emplace(key);
    Cluster::Array& array = at->second;
    const u64 each = placed == 0 ? bytes : placed;
    if (added)
        array = {cluster_->arrays.size() * max_array_bytes * launch_.cluster,
                 std::vector<std::byte>(each * launch_.cluster)};
    u64 offset = placed == 0 ? 0 : memory.offset;
    if (offset + bytes > each) stop(inst, {"this is a bug in cubex: a shared array lies outside the block"});
    offset += cube_->position % launch_.cluster * each;
    // The cubes of a cluster have a clock each, so there only what was never written counts as uninitialised.
    window = {array.data.data() + offset,
              bytes,
              array.shadow + offset,
              launch_.cluster == 1 ? cube_->order.last_barrier() : 1};
}

// In bytes, from this cube's shared array to the same one of the cube that an access names. It may wrap around.
u64 Machine::distance_to_owner(const Instruction& inst, u32 lane) {
    const u64 cubes = row(inst.end)[lane] - cube_->position % launch_.cluster;
    if (cubes == 0) return 0;
    if (!cluster_->has_met) {
        stop(inst,
             {who(lane), " reaches the shared memory of a cube that may not have started: put a sync_cluster first"});
    }
    cube_->visit = &inst;
    return cubes * (code_.header.placed_bytes == 0 ? plane_->windows[inst.link].bytes : code_.header.placed_bytes);
}

void Machine::watch(const Instruction& inst, u32 lane, Touch kind, u64 offset, u64 bytes) {
    const Window& window = plane_->windows[inst.link];
    const bool shared = code_.memories[inst.link].kind == Op::shared;
    const int grain = shared ? code_.shared_grain : code_.global_grain;
    const Stamp now = stamp_of(inst, lane);
    const bool needs_value = shared && inst.op != Op::store && inst.op != Op::atomic_store;
    const u64 first = window.shadow + offset;
    for (u64 at = first >> grain; at < (first + bytes) >> grain; ++at) {
        const Shadow::Finding found = (shared ? cluster_->shadow : shadow_).touch(at, kind, now, cube_->order);
        if (found.rival.cube != 0) report_race(inst, lane, found.rival);
        if (needs_value && found.written < window.since && cube_->unwritten.empty())
            cube_->unwritten =
                concat(who(lane), " reads ", element(inst, lane), ", which is uninitialised", statement(inst));
    }
}

// Checks one unit's access. Returns where it lies, or null if its guard does not hold.
std::byte* Machine::reach(const Instruction& inst, u32 lane, Touch kind) {
    if (row(inst.args[1])[lane] == 0) return nullptr;
    const encoding::Memory& memory = code_.memories[inst.link];
    Window& window = plane_->windows[inst.link];
    if (memory.is_chosen && window.shadow != row(inst.end)[lane])
        window = buffer_at(launch_.memory, row(inst.end)[lane]);
    const u64 bytes = bytes_of(inst.elem) * inst.lanes;
    u64 offset =
        saturating_sum(saturating_product(row(inst.args[0])[lane], inst.number >> 32), static_cast<u32>(inst.number));
    if (offset > window.bytes || bytes > window.bytes - offset)
        stop(inst, {element(inst, lane), " is out of bounds, in an access by ", who(lane)});

    if (inst.remote) offset += distance_to_owner(inst, lane);
    std::byte* place = window.data + static_cast<std::ptrdiff_t>(offset);
    if (memory.changes && !is_at_barrier(inst.op)) {
        // An atomic compare-exchange that fails only reads.
        const bool fails =
            inst.op == Op::atomic_compare_exchange && read_scalar(place, inst.elem) != row(inst.args[2])[lane];
        watch(inst, lane, fails ? Touch::atomic_read : kind, offset, bytes);
    } else if (memory.kind == Op::local) {
        require_settled(inst, inst.link);
        place += lane * window.bytes;
        u8* const written = &plane_->locals[inst.link].written[offset + lane * window.bytes];
        if (kind == Touch::write) std::memset(written, 1, bytes);
        if (std::memchr(written, 0, bytes) != nullptr)
            stop(inst, {who(lane), " reads ", element(inst, lane), ", which is uninitialised"});
    }
    return place;
}

void Machine::load(const Instruction& inst) {
    for_units(plane_->active, [&](u32 lane) {
        const std::byte* const place = reach(inst, lane, Touch::read);
        for (u32 part = 0; part < inst.lanes; ++part)
            row(inst.result + part)[lane] =
                place == nullptr ? 0 : read_scalar(place + part * bytes_of(inst.elem), inst.elem);
    });
}

void Machine::store(const Instruction& inst) {
    bool changed = false;
    for_units(plane_->active, [&](u32 lane) {
        std::byte* const place = reach(inst, lane, Touch::write);
        for (u32 part = 0; part < inst.lanes && place != nullptr; ++part)
            changed =
                write_scalar(place + part * bytes_of(inst.elem), inst.elem, row(inst.args[2] + part)[lane]) || changed;
    });
    if (!changed) return;
    const encoding::Memory& memory = code_.memories[inst.link];
    if (memory.kind == Op::local) {
        plane_->changed = std::min(plane_->changed, memory.declared);
    } else {
        ++writes_;
    }
}

void Machine::atomic(const Instruction& inst, u32 lane) {
    std::byte* const place = reach(inst, lane, inst.op == Op::atomic_load ? Touch::atomic_read : Touch::atomic_write);
    const u64 old = place == nullptr ? 0 : read_scalar(place, inst.elem);
    const u64 operand = row(inst.args[2])[lane];
    const bool reads = inst.op != Op::atomic_store;
    const bool writes = inst.op != Op::atomic_load && (inst.op != Op::atomic_compare_exchange || old == operand);
    if (reads) row(inst.result)[lane] = old;
    if (place == nullptr) return;
    if (writes && write_scalar(place, inst.elem, updated(inst, old, operand, row(inst.args[3])[lane]))) ++writes_;

    const bool global = code_.memories[inst.link].kind == Op::buffer;
    const bool beyond_cube = global || launch_.cluster > 1;
    cube_->polled = cube_->polled || (global && reads);
    if (!code_.orders) return;
    const u32 unit = plane_->first_unit + lane;
    if (reads) cube_->order.read(unit, place, beyond_cube, inst.order);
    if (writes) cube_->order.write(unit, place, beyond_cube, inst.order, reads);
}

void Machine::write_log(const Instruction& inst, u32 lane) {
    std::vector<u32> record{static_cast<u32>(row(inst.args[0])[lane] << 16 | inst.number)};
    u32 next = inst.args[1];
    for (const char type : std::string_view(code_.text(inst.text))) {
        const u64 bits = row(next++)[lane];
        record.push_back(static_cast<u32>(bits));
        if (log_layout::takes_two_words(type)) record.push_back(static_cast<u32>(bits >> 32));
    }

    u32* const log = reinterpret_cast<u32*>(plane_->windows[inst.link].data);
    if (inst.op == Op::fail) {
        if (log[log_layout::failed] == 0) std::ranges::copy(record, log + log_layout::failure);
        log[log_layout::failed] = 1;
        return;
    }
    const u32 start = log[log_layout::used];
    if (start > log_layout::room) return;
    log[log_layout::used] += static_cast<u32>(record.size());
    if (log[log_layout::used] <= log_layout::room) std::ranges::copy(record, log + log_layout::prints + start);
}

}  // namespace cubex::detail::sim
