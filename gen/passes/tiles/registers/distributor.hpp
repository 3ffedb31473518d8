// Writes each operation on tiles as what one unit does with its own elements.
#pragma once
#include "passes/tiles/pass.hpp"
#include "passes/tiles/registers/inference.hpp"

namespace cubex::detail::gen::tiling {

// A unit's elements of a tile, row by row.
struct Held {
    Layout layout;
    Values values;

    // It broadcasts.
    [[nodiscard]] Value at(u32 row, u32 column) const {
        const u32 columns = layout.columns.own();
        return values[std::size_t{values.size() == columns ? 0 : row} * columns + (columns == 1 ? 0 : column)];
    }
    [[nodiscard]] Held transposed() const;
};

class Distributor : public ElementRewriter {
public:
    Distributor(const Function& old, Form& form);
    Function finish(const Function& old);

private:
    // Where a variable's elements are kept: in a grid of fragments, or else in cells of `packed` each.
    struct Variable {
        Type type;
        Layout layout;
        Values cells{};
        u32 packed = 1;
        Values fragments{};
        FragmentShape piece{};
        u32 across = 1;
    };

    // A tile, and the row and the column of it at which another begins. They wrap around.
    struct Part {
        Held held;
        Type type;
        Position<Value> corner;
    };

    // The fragments of both operands, for the depth of one instruction.
    struct Slice {
        Values a;
        Values b;
    };

    // values.cpp
    Value lower(const Inst& old) override;
    Held make(const Inst& old, const Layout& layout);
    Held elements(Value old, const Layout& layout);
    Held own(Value old) { return elements(old, layouts_.of(old)); }
    [[nodiscard]] bool is_cheap(Value old, int depth) const;
    // What works out each own element of a map, by its row and its column.
    std::function<Value(u32, u32)> mapper(const Inst& old, const Layout& layout);
    Held map_elements(const Inst& old, const Layout& layout);
    Held index_elements(const Inst& old, const Layout& layout);
    void require_room(const Function& old) const;
    void note(const std::string& line);
    void note_place(const Inst& old);

    // Of the unit.
    Term unit() { return {*this, emit(Op::unit_pos, Elem::u32, {}, all_axes)}; }
    Term lane() { return {*this, emit(Op::unit_pos_plane, Elem::u32)}; }
    Term digit_of(Digit digit);
    Term base_of(const Spread& spread);
    // Whether it is the first of those that hold the same elements.
    Value is_first(const Layout& layout);
    Value is_below(Value a, u32 b) { return apply(Op::lt, {a, like(a, b)}); }
    template <class Fill> void unless_false(Value condition, const Fill& fill) {
        if (condition->is(1)) return fill();
        if_(condition, fill);
    }

    // variables.cpp
    void declare(const Inst& old);
    Held read(const Variable& variable);
    void write(const Variable& variable, Value old);
    // The fragment that has one of the unit's elements, and its number there.
    [[nodiscard]] std::pair<u32, u32> find_element(const Variable& variable, u32 row, u32 column) const;
    void read_elements(const Variable& variable, Held& held);
    void write_elements(const Variable& variable, const Held& held);
    void visit_pairs(const Variable& variable, u32 fragment, const std::function<void(u32 first, Value place)>& visit);
    void read_through_scratch(const Variable& variable, Held& held);
    void write_through_scratch(const Variable& variable, const Held& held);
    // Whether a device that hides its layouts has those of find_element.
    [[nodiscard]] std::set<std::pair<Role, Elem>> kinds_of_fragments() const;
    void declare_scratch(Elem elem);
    Value test_layouts();

    // moves.cpp
    Value shared_place(const SharedTile& tile, Position<Term> base, Position<u32> offset, u32 lanes);
    Held read_shared(const SharedTile& tile, const Layout& layout, Position<Term> corner);
    void write_shared(const SharedTile& tile, const Part& part);
    Part part_of(Value old);
    static std::optional<Values> find_in_registers(const Layout& layout, const std::vector<Part>& parts);
    Held gather(const Inst& tile, const Layout& layout, const std::vector<Part>& parts);
    Held convert(const Inst& tile, const Held& held, const Layout& layout);
    Held slice(const Inst& old, const Layout& layout);
    Held stack(const Inst& old, const Layout& layout);
    // Shared memory that no unit is still reading.
    SharedTile scratch(Type type);

    // joins.cpp
    [[nodiscard]] std::vector<Digit> steps_of(const Spread& spread) const;
    [[nodiscard]] bool has_shuffles(Digit digit) const { return form_.machine.has_planes && digit.is_in_plane(); }
    std::vector<Values> exchange(const Values& values, Digit digit);
    Value join_all(const Inst& old, std::span<const Value> values);
    Held reduce(const Inst& old, const Held& held);
    Values scan_across(const Inst& old, Values& totals, Digit digit);
    Held scan(const Inst& old, Held held);
    Held join(const Inst& old);
    Value item(const Inst& old);

    // accesses.cpp
    using Visit = std::function<void(Position<u32> own, u32 lanes, Value place)>;
    void visit_places(const TileAccess& access, const Layout& layout, const Visit& visit);
    [[nodiscard]] Layout layout_for_access(const TileAccess& access, const Layout& wanted) const;
    Values load_elements(const TileAccess& access, const Layout& layout);
    Values trade_words(Value run);
    Held load_tile(const Inst& old, const Layout& layout);
    Value is_aligned(const TileAccess& access);
    // Gives `work` the access, with the lanes that it turns out to have.
    void by_alignment(TileAccess access, const std::function<void(const TileAccess&)>& work);
    void store_tile(const Inst& old);
    void copy_tile(const Inst& old);
    void start_copies(std::size_t parts_left);

    // outlets.cpp
    // Of a tile that needs no place, at any position.
    Value free_element(Value old, Position<Term> at);
    Value coordinate_at(const TileAccess& access, const TileAccess::Axis& axis, Position<Term> at);
    void send_by_map(const TileAccess& access, const SharedTile& part, Position<Term> corner);
    void send_by_lanes(const TileAccess& access, const SharedTile& part, Position<Term> corner);
    bool store_by_planes(const TileAccess& access);

    // products.cpp
    SharedTile operand_of(const Inst& old, std::size_t side);
    void multiply_scalars(const Inst& old);
    Slice declare_slice(const Inst& old);
    void load_slice(const Inst& old, const Slice& slice, u32 number);
    void multiply_slice(const Inst& old, const Slice& slice);
    void multiply_fragments(const Inst& old);
    Value lower_loop(const Inst& old);
    void multiply_by_groups(const Inst& old);

    Form& form_;
    Layouts layouts_;
    std::map<Value, Held> held_;
    std::map<std::pair<Value, Layout>, Held> recomputed_;  // for the instruction at hand
    std::map<Value, Variable> variables_;
    std::map<Value, Slice> held_over_;  // from one turn of a loop to the next, by product
    Values copies_;                     // the places and the values of those that have yet to start
    Block declarations_;
    bool has_outlets_ = false;  // among those
    Value plane_ = nullptr;
    bool knows_layouts_ = true;  // of fragments, in the code at hand
    std::map<Elem, SharedTile> plane_scratch_;
    int loops_ = 0;
};

}  // namespace cubex::detail::gen::tiling
