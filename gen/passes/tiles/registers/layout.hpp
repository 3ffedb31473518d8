// Which unit holds which element of a tile. Its rows and its columns are each dealt out in mixed radix, so a unit has
// all the elements where its rows meet its columns. Units that no digit tells apart have the same ones.
#pragma once
#include <optional>

#include "passes/tiles/form.hpp"

namespace cubex::detail::gen::tiling {

struct Digit {
    u32 size;
    u32 stride;  // it is unit / stride % size; or with 0, each unit has all of them

    [[nodiscard]] bool is_own() const { return stride == 0; }
    [[nodiscard]] bool is_in_plane() const { return stride != 0 && stride * size <= warp_units; }
    friend auto operator<=>(const Digit&, const Digit&) = default;
};

// How the rows, or the columns, are dealt out.
class Spread {
public:
    Spread() = default;
    // The least significant first.
    Spread(std::initializer_list<Digit> digits);
    void add(Digit digit);

    [[nodiscard]] const std::vector<Digit>& digits() const { return digits_; }
    // A coordinate is one of these, and a part that is the unit's own.
    [[nodiscard]] std::vector<u32> offsets() const;
    // The greatest that such a part can be.
    [[nodiscard]] u32 reach() const;
    [[nodiscard]] u32 own() const;
    // The neighbours that a unit has, and those that a plane has.
    [[nodiscard]] u32 run() const { return !digits_.empty() && digits_[0].is_own() ? digits_[0].size : 1; }
    [[nodiscard]] u32 run_of_plane() const;
    [[nodiscard]] bool has_same_units(const Spread& other) const { return unit_digits() == other.unit_digits(); }
    // For another extent, if only the number that each unit has need change.
    [[nodiscard]] std::optional<Spread> resized(u32 extent) const;

    friend auto operator<=>(const Spread&, const Spread&) = default;

private:
    [[nodiscard]] std::vector<std::pair<u32, Digit>> unit_digits() const;

    std::vector<Digit> digits_;
};

struct Layout {
    Spread rows;
    Spread columns;

    [[nodiscard]] u32 own() const { return rows.own() * columns.own(); }
    [[nodiscard]] Layout transposed() const { return {columns, rows}; }
    // That of a row or a column which broadcasts to it.
    [[nodiscard]] Layout for_shape(Type type) const {
        return {type.rows == 1 ? Spread{} : rows, type.columns == 1 ? Spread{} : columns};
    }
    // The units that differ in what they hold.
    [[nodiscard]] u32 units() const;

    friend auto operator<=>(const Layout&, const Layout&) = default;
};

// As "rows: 8 lanes x 2 own x 8 planes; columns: 2 own x 4 lanes x 16 own".
std::string describe(const Layout& layout);

// A unit has up to `run` neighbours in a row, and a plane as much of a row as `most_across` lanes can hold.
Layout blocked_layout(Type type, u32 run, u32 units, u32 most_across = 32);

// How the sums of a product are dealt out. With fragments, each plane or warpgroup has one block of the matrix.
struct Arrangement {
    Layout layout;
    Digit down{1, 0};  // which block is its own
    Digit across{1, 0};
};
// With `by_rows`, as few units share a row as can.
Arrangement arrange(Type sums, Product product, u32 units, bool by_rows);

// That of an `a` in fragments, for sums whose rows are dealt out so.
Layout operand_layout(Type operand, const Spread& rows);

}  // namespace cubex::detail::gen::tiling
