// The value IR: structured control flow over values that never change, with variables as places in memory.
//
// Operations on numbers take operands of one type; nothing broadcasts, and there is no usize, struct or literal.
// Matrices and tiles have headers of their own.
//
//   constant                       `number` holds its bits. It is a scalar, and stands in no block
//   input                          an operand of a polyfill
//   argument, buffer               a Slot of the argument block
//   buffer(address)                one of a Sequence or a BufferList, whose Slot is that of the first. Any two of those
//                                  are the same memory or apart. On the host its operand is its index
//   var                            a place of its own, uninitialised
//   local(count), shared(count)    arrays of `type`; `number` is a shared array's alignment, and its offset once placed
//                                  For one that is sized at launch, see Sizing
//   shared_of(shared, cube)        that array in a cube of the cluster, which exists
//   table(constants...)
//   address(array, index, guard)   a place of `type` at index * stride + offset bytes, as Step packs them.
//                                  Where `guard` is false it reads as zero and ignores writes
//   in_bounds(index, length)       of the memory named `text`; `number` is access_unchecked or 0
//   load(place), store(place, value), atomic_*(place, values...)    the `number` of the first two is a Cache
//   line(lanes...), extract(line)  `number` is the lane
//   rounded(x)                     a narrow float must have its own precision here
//   if_(condition)                 two regions
//   for_(count), unroll(count)     one region, in which the instruction is itself the index, from 0
//   loop, call                     one region; return_ leaves a call
//   assume(condition)              it holds for the rest of the block
//   print_(values...), fail(values...)    with `text` as the format
//   when(condition), expects(condition, sides...), extent(count), scratch(count), launch(values...)   on the host
//   break_unless(gate)             likewise: whether the device has closed that gate, which is scratch
//   length_of(buffer), take_shared(count)    likewise; the `number` of the second is a Sizing
#pragma once
#include <cubex/ir/contract.hpp>
#include <cubex/ir/meanings/nodes.hpp>
#include <cubex/ir/ops.hpp>
#include <cubex/ir/sorts.hpp>
#include <cubex/ir/wide.hpp>
#include <deque>
#include <map>
#include <string>
#include <vector>

namespace cubex::detail::gen {

struct Tree;

struct Type {
    Elem elem = Elem::none;
    int lanes = 1;  // 0 for a tile, which the passes on numbers therefore leave alone
    u32 rows = 1;
    u32 columns = 1;

    constexpr Type() = default;
    constexpr Type(Elem scalar, int width = 1) : elem(scalar), lanes(width) {}
    constexpr Type(Elem scalar, u32 down, u32 across) : elem(scalar), lanes(0), rows(down), columns(across) {}

    [[nodiscard]] constexpr bool is_tile() const { return lanes == 0; }
    [[nodiscard]] constexpr u32 elements() const { return rows * columns; }
    [[nodiscard]] constexpr Sort sort() const {
        return is_tile() ? tile_sort(elem, rows, columns) : number_sort(elem, lanes == 1 ? 0 : lanes);
    }
    [[nodiscard]] constexpr int bits() const { return bits_of(elem); }
    [[nodiscard]] constexpr u32 bytes() const { return static_cast<u32>(bits() / 8 * lanes); }
    friend constexpr auto operator<=>(const Type&, const Type&) = default;
};

// A 64-bit integer on a device that has none, with its low word first.
inline constexpr Type word_pair{Elem::u32, 2};

constexpr bool is_narrow_float(Elem elem) { return elem >= Elem::f16 && bits_of(elem) < 32; }
constexpr u64 mask_of(Elem elem) { return elem == Elem::boolean ? 1 : ~0ULL >> (64 - bits_of(elem)); }
constexpr bool is_loop(Op op) { return op == Op::for_ || op == Op::unroll || op == Op::loop; }
constexpr bool is_position(Op op) { return is_among(op, OpGroup::position); }
constexpr bool is_shuffle(Op op) { return is_among(op, OpGroup::shuffle); }
constexpr bool is_of_matrices(Op op) {
    return is_among(op, OpGroup::shared_tile, OpGroup::fragment) || is_asynchronous(op);
}

struct Inst;
using Value = const Inst*;
using Values = std::vector<Value>;
using Block = std::vector<Inst*>;

struct Inst {
    Op op{};
    Type type;
    Values args;
    u64 number = 0;
    const char* text = nullptr;  // interned
    std::vector<Block> regions;
    bool precise = false;
    const Tree* source = nullptr;  // the statement that it came from
    u32 id = 0;                    // its place in Function::pool
    const char* label = nullptr;   // the user's name for it, an interned identifier

    [[nodiscard]] bool is_constant() const { return op == Op::constant; }
    [[nodiscard]] bool is(u64 bits) const { return is_constant() && number == (bits & mask_of(type.elem)); }
    // The value of an integer or bool constant.
    [[nodiscard]] Wide integer() const;
};

// Where a kernel finds something that the host supplies.
struct Slot {
    Source source;
    u8 bytes;
    u16 parameter = 0;
    u16 index = 0;

    [[nodiscard]] u64 pack() const {
        return u64{parameter} << 32 | u64{static_cast<u8>(source)} << 24 | u64{index} << 8 | bytes;
    }
    static Slot of(const Inst& inst) {
        const u64 n = inst.number;
        return {static_cast<Source>(n >> 24 & 0xFF),
                static_cast<u8>(n),
                static_cast<u16>(n >> 32),
                static_cast<u16>(n >> 8)};
    }
};

// The bytes that an address moves for each index, and those that it adds.
struct Step {
    u32 stride = 0;
    u32 offset = 0;

    [[nodiscard]] u64 pack() const { return u64{stride} << 32 | offset; }
    static Step of(const Inst& address) {
        return {static_cast<u32>(address.number >> 32), static_cast<u32>(address.number)};
    }
};

// The number of a shared array that is sized at launch, or of the take_shared that makes room for it. Once the array is
// placed, its operand is how many bytes it lies past its offset.
struct Sizing {
    u32 low = 0;  // its alignment or its offset, as for any shared array
    u32 slot = 0;
    u32 element_bytes = 0;  // 0 for an array of fixed size

    [[nodiscard]] u64 pack() const { return u64{element_bytes} << 40 | u64{slot} << 32 | low; }
    static Sizing of(const Inst& inst) {
        return {static_cast<u32>(inst.number), static_cast<u8>(inst.number >> 32), static_cast<u32>(inst.number >> 40)};
    }
};

inline bool is_sized_at_launch(const Inst& inst) {
    return inst.op == Op::shared && Sizing::of(inst).element_bytes != 0;
}
inline bool is_chosen_buffer(const Inst& inst) { return inst.op == Op::buffer && !inst.args.empty(); }
// Whether it comes from the argument block.
inline bool is_field(const Inst& inst) {
    return inst.op == Op::argument || (inst.op == Op::buffer && !is_chosen_buffer(inst));
}

// The number of an add or a mul of unsigned integers whose result fits, at least wherever it is used as an index.
inline constexpr u64 never_wraps = 1;

// The number of an add of floats that sums the terms of a derivative, whose order nobody chose.
inline constexpr u64 sums_slopes = 2;
inline bool is_free_sum(const Inst& inst) { return inst.op == Op::add && inst.number == sums_slopes && !inst.precise; }

// The number of a div of floats whose quotient only scales a derivative, and so may be a product with a reciprocal.
inline constexpr u64 scales_slope = 2;

// The number of an if_ that is a bounds check, and of a for_ whose turns may run in any order or at once.
inline constexpr u64 guards_access = 1;
inline constexpr u64 independent_turns = 1;
// That of the for_ in which a persistent cube takes one position after another.
inline constexpr u64 takes_positions = 2;

// The number of a sync_cube or a sync_plane that need not order buffers.
inline constexpr u64 orders_only_shared = 2;

// The number of an atomic min or max of u32 that compares them as i32.
inline constexpr u64 compares_signed = 1 << 8;

// The operands of an assembly are the places that it sets, and then its values.
struct Assembly {
    u32 outputs = 0;
    bool reads_outputs = false;
    bool touches_memory = true;

    [[nodiscard]] u64 pack() const {
        return u64{outputs} << 2 | (reads_outputs ? 2U : 0U) | (touches_memory ? 1U : 0U);
    }
    static Assembly of(const Inst& inst) {
        return {static_cast<u32>(inst.number >> 2), (inst.number & 2) != 0, (inst.number & 1) != 0};
    }
};

// Whether a target works it out by a routine of many instructions.
constexpr bool is_long_function(Op op, Elem elem) {
    return is_float(elem) && is_among(op, OpGroup::routine, Op::rem, Op::mod_floor);
}

// The most that a kernel may have once it is unrolled and folded, with a long function counting as
// `long_function_size`.
inline constexpr std::size_t max_instructions = 100'000;
inline constexpr std::size_t long_function_size = 50;

struct Function {
    std::deque<Inst> pool;
    std::map<std::pair<Elem, u64>, Value> constants;
    Block body;
    Value result = nullptr;  // of a polyfill

    Function() = default;
    explicit Function(const Function& other);
    Function(Function&&) noexcept = default;
    Function& operator=(Function&&) noexcept = default;
};

// Visits every instruction in order, each before those in its regions.
template <class Visit> void walk(const Block& block, const Visit& visit) {
    for (const Inst* inst : block) {
        visit(*inst);
        for (const Block& region : inst->regions) walk(region, visit);
    }
}

template <class Test> bool contains(const Block& block, const Test& test) {
    bool found = false;
    walk(block, [&](const Inst& inst) { found = found || test(inst); });
    return found;
}

inline bool contains(const Block& block, Op op) {
    return contains(block, [op](const Inst& inst) { return inst.op == op; });
}

// How many operands each value is, by its id.
inline std::vector<u32> count_uses(const Function& function) {
    std::vector<u32> uses(function.pool.size());
    walk(function.body, [&](const Inst& inst) {
        for (const Value arg : inst.args) ++uses[arg->id];
    });
    return uses;
}

inline bool ends_in_jump(const Block& block) {
    return !block.empty() && info(block.back()->op).effect == Effect::jumps;
}

// The variable or array that a place lies in.
inline Value root_of(Value place) {
    const bool within = place->op == Op::address || place->op == Op::shared_of || place->op == Op::shared_tile;
    return within ? root_of(place->args[0]) : place;
}

std::string print(const Function& function);

// Throws InternalError unless every value is defined where it is used, and every instruction is well typed.
void verify(const Function& function);

}  // namespace cubex::detail::gen
