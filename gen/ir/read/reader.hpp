// Reads a tree into the value IR. Literals meet their types, scalars broadcast, usize gets its width, structs fall
// into their members, and names become the values that they stand for.
#pragma once
#include <cubex/ir/rules.hpp>
#include <functional>
#include <optional>
#include <span>

#include "ir/builder.hpp"
#include "ir/errors.hpp"
#include "ir/kernel.hpp"
#include "ir/matrices.hpp"
#include "ir/text.hpp"
#include "ir/tiles.hpp"

namespace cubex::detail::gen {

// A scalar or a line within a value.
struct Leaf {
    Sort sort{};
    u32 offset = 0;
    // In an array of such values, the leaves that differ only by the index of a std::array lie side by side.
    u32 column = 0;  // the first of those leaves
    u32 rank = 0;    // among them
    u32 count = 1;
};
std::vector<Leaf> leaves_of(const TypeInfo& type);

// The type of a value as the language has it.
struct Form {
    Sort sort{Sort::Kind::statement};
    const TypeInfo* info = nullptr;  // of a record or a literal

    static Form of(const TypeInfo& type) { return {type.sort, &type}; }
    [[nodiscard]] bool is_record() const { return sort.kind == Sort::Kind::record; }
    [[nodiscard]] bool is_vector() const { return is_record() && info->arrangement == Arrangement::vector; }
    [[nodiscard]] std::vector<Leaf> leaves() const {
        return is_record() ? leaves_of(*info) : std::vector<Leaf>{{sort, 0}};
    }
};

// Where one leaf lies.
struct Cell {
    Value root;
    Type type;
    Step step{};
    Value index = nullptr;  // null in a variable
    Value guard = nullptr;
    Value lane = nullptr;  // if it is one lane of a variable's line
    Cache cache = Cache::usual;
    bool is_of_record = false;  // in a buffer of structs or arrays

    // If it has choices it is the one that `chosen` numbers, and has only a type of its own.
    std::vector<Cell> choices{};
    Value chosen = nullptr;

    std::shared_ptr<const Cell> gradient{};  // to which a read adds its own
    u32 owner = 0;                           // the Derivation that does so, counting from 1
};

// What a tree gives.
struct Operand {
    enum class Kind : u8 { none, literal, value, place, memory };

    Kind kind = Kind::none;
    Form form{};                // for memory, that of an element
    Values values{};            // of a value, one a leaf
    std::vector<Cell> cells{};  // of a place, one a leaf; of memory, those of its first scalar or struct

    // Memory alone has these. `first` and `length` count scalars or structs, and `extents` count elements.
    const char* name = nullptr;
    Value first = nullptr;
    Value length = nullptr;
    Values extents{};
    Values rows{};     // of a view of an array of several axes: that array's extents, the last in scalars
    Values shape{};    // of a tensor
    Values strides{};  // of a tensor
    bool writable = false;
    bool is_barriers = false;
    bool is_list = false;              // it stands for a whole BufferList, and has only the form of its buffers
    bool has_own_axes = false;         // whether as_tensor gave it its shape and strides
    std::optional<SharedTile> tile{};  // where its last two axes lie, unless they are plain rows
    std::shared_ptr<const Operand> gradient{};  // these two as a Cell has them
    u32 owner = 0;

    [[nodiscard]] u32 lanes() const { return form.sort.lanes == 0 ? 1 : static_cast<u32>(form.sort.lanes); }
};

// Whether the device works out the same usize as the host, provided that the host's fits in it.
bool agrees_if_it_fits(const Tree& tree);

class Reader : public Builder {
public:
    enum class Side : u8 { device, host };

    Reader(Kernel& kernel, Side side)
        : kernel_(kernel), side_(side), usize_(side == Side::host ? Elem::u64 : kernel.index()) {}

    Function read_root(const Tree& root);
    Function read_polyfill(const Tree& root);

private:
    // One of the places where an if_, a switch_ or a fn gets its value.
    struct Exit {
        Block* block;
        std::size_t position;
        Operand value;
        const Tree* statement;
    };

    // A name's declaration, its type and its kind.
    using NameKey = std::tuple<const TypeInfo*, const TypeInfo*, u64>;

    // The names that are defined while it lasts end with it.
    class Scope {
    public:
        explicit Scope(Reader& reader) : reader_(reader), outer_(reader.scoped_.size()) {}
        Scope(const Scope&) = delete;
        ~Scope();

    private:
        Reader& reader_;
        std::size_t outer_;
    };

    // values.cpp
    Operand read(const Tree& tree);
    Operand read_value(const Tree& tree) { return settle(read(tree)); }
    std::vector<Operand> read_values(std::span<const Tree> trees);
    Value read_as(const Tree& tree, Elem elem) { return convert(read_value(tree), number_sort(elem)); }
    Operand settle(Operand operand);
    Operand alone(const Operand& operand);
    Value convert(const Operand& operand, Sort sort);
    Values convert_all(const Operand& operand, const Form& form);
    Operand operate(Op op, std::span<const Operand> operands);
    Operand read_operation(const Tree& tree);
    Operand read_cast(const Tree& tree);
    Operand cast_to(Op op, Sort sort, const Operand& operand);
    Operand read_constant(const Tree& tree);
    Operand read_position(const Tree& tree);
    [[nodiscard]] Elem resolve(Elem elem) const;
    [[nodiscard]] Type type_of(Sort sort) const {
        if (sort.is_tile()) return {resolve(sort.elem), sort.rows(), sort.columns()};
        return {resolve(sort.elem), sort.lanes == 0 ? 1 : sort.lanes};
    }
    static Operand number(Sort sort, Value value) { return {Operand::Kind::value, {sort}, {value}}; }
    static Operand size(Value value) { return number(number_sort(Elem::usize), value); }
    Value size_constant(u64 value) { return constant(usize_, value); }

    // memory.cpp
    Operand read_parameter(u16 position);
    Operand read_array(const Tree& tree);
    Operand read_table(const Tree& tree);
    Operand read_shared_of(const Tree& tree);
    Operand read_view(const Tree& tree);
    Operand view_of(const Tree& tree, Operand view, std::span<const Value> ends);
    Operand read_measure(const Tree& tree);
    Operand element(const Operand& memory, std::span<const Operand> coordinates, u64 unchecked);
    Value scaled(Op op, Value value, u32 factor);
    Value is_choice(Value index, std::size_t choice);
    Value pick(const Values& choices, Value index, Value otherwise = nullptr);
    [[nodiscard]] u16 position_of(const Tree& parameter) const;

    // sized.cpp
    void find_sized_arrays(const Tree& tree, bool is_unrolled);
    [[nodiscard]] Sizing sizing_of(const Tree& array, const Leaf& leaf, u32 slot) const;
    void take_shared();
    Value read_sized_count(const Tree& array);
    Operand read_whole_parameter(const Tree& tree);
    Operand read_argument(const Tree& tree);
    Operand read_chosen(const Tree& tree);
    Operand chosen_of_sequence(u16 first, Value index);
    Operand chosen_of_list(u16 position, Value index);
    Value list_length(u16 position);

    // shared_tiles.cpp
    SharedTile tiling(const Operand& memory);
    Operand read_tile_of(const Tree& tree);
    Operand read_transposed(const Tree& tree);
    Operand view_tile(Operand tile, const Form& form);
    Operand tile_element(const Operand& memory, std::span<const Operand> coordinates, u64 unchecked);
    SharedTile read_tile(const Tree& tree);
    Term read_term(const Tree& tree) { return {*this, cast(as_index(read_value(tree)), Elem::u32)}; }
    Term read_below(const Tree& tree, u32 count, const std::string& what);
    void read_copy(const Tree& tree);

    // tiles.cpp
    Operand read_tile_operation(const Tree& tree);
    Value read_tile_access(const Tree& tree);
    TileAccess tile_access(const Operand& memory, Type type, std::span<const Operand> coordinates);
    TileAccess::Axis tile_axis(const Operand& operand, Value extent, Value stride);
    Value read_tile_join(const Tree& tree);
    Operand read_tile_element(const Tree& tree);
    u32 read_tile_function(const Tree& call, Sort result, Values& operands);

    // fragments.cpp
    Operand read_matrices(const Tree& tree);
    Operand declare_fragment(const Tree& tree);
    Value read_fragment(const Tree& tree) { return read(tree).cells[0].root; }
    Value read_accumulator(const Tree& tree);
    SharedTile read_tile_for(const Tree& tree);
    void read_fragment_store(const Tree& tree);
    void read_fragment_cast(const Tree& tree);
    void require_product(FragmentShape sums, FragmentShape a, FragmentShape b) const;
    void require_planes(const char* what, u32 multiple) const;
    void require(bool holds, const auto&... why) const {
        if (!holds) throw UserError(concat(why...), source);
    }

    // asynchronous.cpp
    void read_asynchronous(const Tree& tree);
    Operand declare_barriers(const Tree& tree);
    Value read_barrier(const Tree& tree, bool may_be_remote);
    void read_transfer(const Tree& tree);
    void read_async_product(const Tree& tree);

    // records.cpp
    Operand read_composite(const Tree& tree);
    Operand read_bytes(const Tree& tree);
    Operand read_swizzle(const Tree& tree);
    static Operand part_of(const Operand& record, std::size_t member);
    Operand element_of(const Operand& array, const Operand& index);
    Cell cell_at(std::vector<Cell> cells, Value index, Value guard);
    static Operand by_lanes(const Form& result, std::span<const Operand> operands,
                            const std::function<Operand(std::span<const Operand>)>& compute);

    // names.cpp
    Operand read_name(const Tree& name);
    void read_definition(const Tree& tree);
    void read_unpacking(const Tree& tree);
    void define(const Tree& name, Operand operand, bool is_index = false);
    void bind_index(const Tree* name, u64 level, const Operand& index);

    // places.cpp
    Operand read_index(const Tree& tree);
    Operand read_assignment(const Tree& tree);
    void assign(const Operand& place, const Operand& value);
    Operand read_atomic(const Tree& tree);
    Operand declare(const Form& form, const Values& values);
    Operand lane_of(const Operand& line, const Operand& index);
    Value as_index(const Operand& index) { return alone(index).values[0]; }
    Value bounds(Value index, Value length, const char* name, u64 unchecked);
    Cell lane_cell(Cell cell, Value lane, Value guard);
    Cell stepped(Cell cell, Value index, u32 bytes);
    Value place_of(const Cell& cell);
    Value load_cell(const Cell& cell);
    void store_cell(const Cell& cell, Value value);
    void on_choice(const Cell& cell, const std::function<void(const Cell&)>& access);

    // control.cpp
    Operand read_statement(const Tree& tree);
    void read_for_effect(const Tree& tree);
    void read_in_scope(const Tree& tree);
    Operand read_block(const Tree& tree);
    Operand read_binder(const Tree& tree);
    Operand read_call(const Tree& body);
    Operand read_if(const Tree& tree);
    Operand read_switch(const Tree& tree);
    Operand read_logic(const Tree& tree);
    Operand read_jump(const Tree& tree);
    Operand join(std::size_t before, const Form& form, const std::vector<Exit>& exits);
    Operand join_arms(std::size_t before, const std::vector<Exit>& exits);
    Exit leave(const Tree& tree);
    void bind(u64 level, Operand operand);

    // loops.cpp
    void read_for(const Tree& tree);
    void read_loop(const Tree& tree);

    // messages.cpp
    void read_message(const Tree& tree);
    std::string show(const Operand& operand, std::string_view blank, Values& values);
    Value printable(Value value, bool widest);

    // root.cpp
    void read_outermost(const Tree& tree);
    void read_condition(Op op, const Tree& condition);
    void read_extent(const Tree& tree);
    void refuse_on_host(const Tree& tree) const;

    // steps.cpp
    Operand read_scratch(const Tree& tree);
    Operand scratch_of(const TypeInfo& type, Value count);
    Operand read_as_tensor(const Tree& tree);
    Operand read_is_aligned(const Tree& tree);
    void read_launch(const Tree& tree);
    void launch(const Tree& group, std::vector<Operand> operands, std::span<const Tree> given);
    std::size_t step_for(const Tree& group, const std::vector<Operand>& operands, std::vector<Parameter>& taken);

    // gradients.cpp
    Operand read_derivative(const Tree& tree);
    Operand read_stop_gradient(const Tree& tree);
    Operand read_accumulating(const Tree& tree);
    std::shared_ptr<const Function> read_derived(const Tree& tree, bool is_rule, u32 owner, Values& operands);
    Value accumulate(Value loaded, Value place, u32 owner);
    Value limit_turns(const Tree& range, Value count);

    // grids.cpp
    void read_sync_grid();

    // gates.cpp
    std::optional<Operand> open_gate(const Tree& loop);
    void set_gate(const Tree& breaking, const Operand& gate, const Operand& from, bool is_first);
    void poll_gate(Value turn);
    void read_break_unless(const Tree& tree);
    void require_no_host_state(const Inst& loop) const;

    Kernel& kernel_;
    Side side_;
    Elem usize_;
    std::vector<Operand> parameters_;
    std::vector<Operand> names_;  // by level
    std::map<NameKey, std::vector<Operand>> definitions_;
    std::vector<NameKey> scoped_;  // those in scope, the latest last
    std::map<const TypeInfo*, Value> tables_;
    std::vector<std::pair<const Tree*, u32>> sized_;  // each shared array that is sized at launch, and its first slot
    u32 sized_slots_ = 0;
    bool is_sizing_ = false;  // whether the host is working out one of their counts
    std::vector<Exit>* returns_ = nullptr;
    Block* outside_elements_ = nullptr;  // while a fn on the elements of tiles is read: where its call stands
    Values* mapped_tiles_ = nullptr;     // and those tiles
    bool is_deriving_ = false;
    Operand seed_;                          // while a rule is read
    std::size_t sealed_owners_ = 0;         // the Derivations that cannot see the reads here
    std::optional<Operand> gate_;           // that launches here take
    bool owns_gate_ = false;                // whether that is of the innermost loop
    int loops_ = 0;                         // around this place, within its fn
    const Inst* barriers_ready_ = nullptr;  // the sync that ends the latest declaration of phase_barriers
};

}  // namespace cubex::detail::gen
