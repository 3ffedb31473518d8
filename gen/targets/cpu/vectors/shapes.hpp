// How each value of a loop differs between the turns that one vector holds, which are its lanes.
#pragma once
#include "ir/function.hpp"

namespace cubex::detail::gen::cpu {

// The lanes of a vector in the IR. A processor has a power of two of them, up to this.
inline constexpr int lane_shift = 4;
inline constexpr int most_lanes = 1 << lane_shift;

struct Shape {
    bool varies = false;      // in no known way
    i64 stride = 0;           // or else lane n has the first lane's value plus n strides, which may wrap around
    bool is_aligned = false;  // the stride is 1, and the first lane's value is a multiple of the number of lanes
    bool is_of_data = false;  // it is unlikely to step evenly, as when it varies with what is in memory

    [[nodiscard]] bool is_uniform() const { return !varies && stride == 0; }
    bool operator==(const Shape&) const = default;
};

// How the lanes' places lie.
enum class Spread : u8 {
    one,
    dense,
    strided,       // a few elements apart
    likely_dense,  // which is tested as it runs
    scattered,
};

// The elements of a table or a local array are as wide as a register holds them.
inline Step byte_step(const Inst& address) {
    return is_among(address.args[0]->op, Op::table, Op::local) ? Step{address.type.bytes()} : Step::of(address);
}

class Shapes {
public:
    explicit Shapes(const Function& function);

    // For a for_ whose turns are independent. What lies outside it is uniform.
    void analyse(const Inst& loop);

    // That of a branch or a loop varies if lanes may part in it.
    [[nodiscard]] Shape of(Value value) const { return is_inside(value) ? shapes_[value->id] : Shape{}; }
    [[nodiscard]] bool parts(const Inst& control) const { return parts_[control.id]; }
    [[nodiscard]] bool is_inside(Value value) const { return loops_[value->id] == loop_; }
    // Whether it is in an array of which each lane has its own. The lanes of one element lie side by side.
    [[nodiscard]] bool is_private(const Inst& address) const;

    // The elements from one lane's place to the next, or 0 if that is not known.
    [[nodiscard]] i64 step_of(const Inst& address) const;
    [[nodiscard]] Spread spread_of(const Inst& address) const;

private:
    void visit(const Block& block);
    void join(Value variable, Shape stored);
    void part(const Inst& control);
    [[nodiscard]] bool have_parted(std::size_t depth) const;
    [[nodiscard]] Shape derive(const Inst& inst) const;
    [[nodiscard]] Shape derive_even(const Inst& inst) const;

    const Inst* loop_ = nullptr;
    Values loops_;  // the last that each value was found in
    std::vector<Shape> shapes_;
    std::vector<bool> parts_;
    std::vector<bool> is_stored_;
    std::vector<bool> holds_data_;     // of the frame's arrays, through which one loop hands values to the next
    std::vector<std::size_t> depths_;  // of declarations
    Values around_;
    bool changed_ = false;
};

}  // namespace cubex::detail::gen::cpu
