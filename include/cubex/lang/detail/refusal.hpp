// The words for each mistake that the C++ compiler finds.
#pragma once
#include <cubex/lang/detail/expr.hpp>

namespace cubex::detail::front {

// After the message it stands for any value or kernel, so that no further errors follow from it.
template <Fault fault, class... Types>
struct Refusal : Handle<std::conditional_t<fault == Fault::none, void, PoisonTree>>::Expr {
    // These come first, since clang stops at an assertion that fails.
    using cubex_kernel = PoisonTree;
    template <class V> constexpr Refusal<Fault::reported, V> operator=(V) const { return {}; }
    template <class T>
        requires std::is_arithmetic_v<T>
    constexpr operator T() const {
        return {};
    }

    static_assert(fault != Fault::raw_number,
                  "cubex: a C++ number cannot enter a kernel: write 0.5_c or 2_c, lit<constant> for a constexpr value, "
                  "or take a Scalar parameter; the parameters of an inner lambda are `auto`");
    static_assert(fault != Fault::not_an_expression,
                  "cubex: this is not a value or a statement of a kernel; only let, fn, over and the loops over a "
                  "range take a lambda");
    static_assert(
        fault != Fault::stray_declaration,
        "cubex: var, local, shared and scratch declare a name: write var(name = value) for a Var, var(name) for a "
        "VarOf, or make it an operand of let; ref is for let and the arguments of a fn");
    static_assert(fault != Fault::uncalled_len, "cubex: len is a function: write x.len()");
    static_assert(fault != Fault::increment, "cubex: a kernel has no ++ or --: write x += 1_c");
    static_assert(fault != Fault::dropped_value,
                  "cubex: this value is computed and then dropped: store it, as in y[i] = value");
    static_assert(fault != Fault::needs_value, "cubex: a value is needed here, and a statement gives none");
    static_assert(fault != Fault::memory_as_value,
                  "cubex: a buffer or an array is not a value: take one of its elements with [index]");
    static_assert(fault != Fault::arms_differ,
                  "cubex: the arms of this if_ or switch_ have different types: cast one of them");
    static_assert(fault != Fault::mixed_types,
                  "cubex: these types differ, and nothing converts by itself: use cast<T>(x)");
    static_assert(fault != Fault::mixed_widths, "cubex: these lines have different widths; only a scalar broadcasts");
    static_assert(fault != Fault::mixed_shapes,
                  "cubex: the shapes of these tiles do not match: only a scalar, one row or one column broadcasts");
    static_assert(fault != Fault::takes_no_tile,
                  "cubex: this takes no tile: choose elements with select, write them with store, or reduce the tile "
                  "to 1 x 1 and take its item");
    static_assert(fault != Fault::literal_does_not_fit,
                  "cubex: this literal does not fit the type that it meets; alone, a literal is a u32, an i32 or an "
                  "f32, and cast<T>(literal) gives it another type");
    static_assert(fault != Fault::decimal_for_integer,
                  "cubex: a decimal literal cannot meet an integer: write a whole one, or cast the integer, as in "
                  "cast<f32>(i) * 0.5_c");
    static_assert(fault != Fault::number_for_record,
                  "cubex: the only number that a Mat, a Complex or an array takes is 0_c: make one with mat, identity, "
                  "complex or make<T>");
    static_assert(
        fault != Fault::several_in_arm,
        "cubex: if_ takes a condition, one statement, and perhaps another for the else: join several with block(...)");
    static_assert(fault != Fault::no_operator,
                  "cubex: a struct or a tuple has no operators: work on its members, or declare the operator for these "
                  "types before this use, in the struct's namespace or the global one, as in auto operator+(Of<Point> "
                  "auto a, Of<Point> auto b)");
    static_assert(fault != Fault::needs_number, "cubex: this operation takes integers or floats");
    static_assert(fault != Fault::needs_integer, "cubex: this operation takes integers");
    static_assert(fault != Fault::needs_float, "cubex: this operation takes floats: use cast<f32>(x)");
    static_assert(fault != Fault::needs_bool, "cubex: this operation takes bool: compare, as in x != 0_c");
    static_assert(fault != Fault::needs_scalar, "cubex: a scalar is needed here, not a line");
    static_assert(fault != Fault::needs_constant, "cubex: a literal in range is needed here, such as 0_c");
    static_assert(fault != Fault::needs_memory,
                  "cubex: this takes a buffer, an array or a slice; a tensor's storage() is one");
    static_assert(fault != Fault::needs_shared_tile,
                  "cubex: this takes a shared tile: a shared array of scalars with two axes, or what tile_of gives of "
                  "one with at least two");
    static_assert(fault != Fault::needs_tile,
                  "cubex: this takes a Tile, and item one of 1 x 1; broadcast<rows, columns>(x) makes one of a scalar. "
                  "A fn is given one element at a time, so pass whole tiles to a C++ lambda");
    static_assert(fault != Fault::needs_fragment,
                  "cubex: this takes a fragment: declare a fragment_a, a fragment_b or an accumulator");
    static_assert(fault != Fault::needs_barrier, "cubex: this takes one of some phase_barriers, as in full[stage]");
    static_assert(fault != Fault::needs_tensor,
                  "cubex: a shared tile is loaded from an InTensor and stored to an OutTensor, of 2 to 5 axes");
    static_assert(fault != Fault::needs_range,
                  "cubex: for_ and unroll take a range(...), after a Let or before a lambda");
    static_assert(fault != Fault::needs_let,
                  "cubex: a Let comes before each range or extent, as in for_(i, range(n), statements...); over and "
                  "over_cubes take one to three, of type usize");
    static_assert(
        fault != Fault::needs_var,
        "cubex: var takes name = value for a Var, or the name of a VarOf; a Let is defined by name = value alone");
    static_assert(fault != Fault::needs_vector,
                  "cubex: this takes a Vec, or a Complex for re and im, that has such a part; cross takes two of 3");
    static_assert(fault != Fault::needs_matrix,
                  "cubex: these shapes do not suit: a sum takes two Mats of one shape, a product needs the columns of "
                  "the first to be the rows of the second, and trace, determinant and inverse take a square Mat");
    static_assert(fault != Fault::bad_name,
                  "cubex: a Let or a Var has the type of a value, such as f32. A Let may be a slice, as const f32[], "
                  "and an array is a VarOf<\"tile\", shared<f32, 64>>");
    static_assert(fault != Fault::bad_parts, "cubex: tuple(a, b) = value takes a tuple with one part for each name");
    static_assert(fault != Fault::bad_letters,
                  "cubex: swizzle takes 1 to 4 of the letters xyzw that its Vec has, as in swizzle<\"zyx\">(v)");
    static_assert(fault != Fault::bad_vector,
                  "cubex: a Vec has 2, 3 or 4 lanes, and a Mat as many rows, each a Vec of one type");
    static_assert(fault != Fault::other_memory,
                  "cubex: this is not the memory that the Let was declared for: const T[] names a slice of an In, T[] "
                  "one that may be written, and decltype(expression) anything else");
    static_assert(fault != Fault::needs_lambda,
                  "cubex: the last operand here is a lambda, such as [=](auto name) { return ...; }; for plain "
                  "statements, put a Let before each range or extent");
    static_assert(fault != Fault::storage_only, "cubex: e4m3 and e5m2 are for storage: cast to f16 or f32 to compute");
    static_assert(fault != Fault::bad_condition,
                  "cubex: a condition is one bool: compare a number, or reduce a line with any() or all()");
    static_assert(fault != Fault::bad_element,
                  "cubex: this is not an element type: use bool, i8 to u64, a float, a Line of 1, 2, 4, 8 or 16 of one "
                  "of those, an enum, a std::array, or a struct adapted with Boost.Hana. A buffer cannot hold usize or "
                  "isize, nor a "
                  "table lines or structs");
    static_assert(fault != Fault::bad_width, "cubex: a line has 1, 2, 4, 8 or 16 lanes");
    static_assert(fault != Fault::bad_index, "cubex: an index is one integer, and a literal index must be in range");
    static_assert(fault != Fault::bad_rank,
                  "cubex: give one coordinate for each axis, as in x(row, column); an axis counts from 0_c");
    static_assert(fault != Fault::bad_axes, "cubex: a tensor has 1 to 8 axes");
    static_assert(fault != Fault::bad_extent,
                  "cubex: an array has at least one element, and states its extents, as in shared<f32, 16, 16>");
    static_assert(fault != Fault::bad_alignment, "cubex: aligned takes a power of two up to 1024, and a shared array");
    static_assert(fault != Fault::bad_swizzle,
                  "cubex: a swizzled array holds scalars in a multiple of 8 rows, each of 32 bytes, 64, or a multiple "
                  "of 128");
    static_assert(fault != Fault::bad_fragment,
                  "cubex: there is no such fragment. Operands are f16, bf16, tf32 or f64 in multiples of 16 x 16, or "
                  "i8, e4m3 or e5m2 in multiples of 16 x 32 for a and 32 x 16 for b. Accumulators are f32, i32 or f64 "
                  "in multiples of 16 x 16. No extent is over 256");
    static_assert(fault != Fault::bad_tile,
                  "cubex: a Tile holds scalars, in 1 to 65536 rows and columns, and has at most 2^20 of them");
    static_assert(
        fault != Fault::bad_tile_access,
        "cubex: load and store take a tensor, a buffer or a shared array of scalars, and then one coordinate "
        "for each axis: an integer, or a tile of them. One axis has one row, unless its coordinate is a tile");
    static_assert(fault != Fault::bad_tile_fn,
                  "cubex: a fn that is applied to tiles is given one element of each, and must give one scalar");
    static_assert(fault != Fault::bad_dot,
                  "cubex: dot takes tiles of m x k and k x n, both of f16, bf16, f32, f64, i8, e4m3 or e5m2, and "
                  "dot<tf32> of f32; use transposed(tile) to turn one");
    static_assert(
        fault != Fault::bad_schedule,
        "cubex: a schedule has up to 1024 units in multiples of 32, up to 8 stages, a cluster of 1, 2 or 4, up "
        "to 32 resident cubes, a band of up to 255, and at least one form");
    static_assert(fault != Fault::bad_count,
                  "cubex: this count is out of range. A wait leaves 0 to 7 pending; phase_barriers are 1 to 1024, for "
                  "1 to 8192 arrivals; a named barrier is below 15, for a multiple of 32 units; and registers are 24 "
                  "to 256, in eights");
    static_assert(fault != Fault::bad_member,
                  "cubex: this does not match the members of the struct, as it is adapted with Boost.Hana, or the "
                  "elements of the array");
    static_assert(fault != Fault::bad_bit_cast,
                  "cubex: bit_cast needs types of the same size, and neither may be bool, usize or isize");
    static_assert(fault != Fault::bad_atomic,
                  "cubex: an atomic takes one number of 16, 32 or 64 bits, and the bit operations take only integers");
    static_assert(fault != Fault::bad_packed_dot,
                  "cubex: packed_dot takes two lines of 4, 8 or 16 i8 or u8; make one of a word with bit_cast<Line<i8, "
                  "4>>(word)");
    static_assert(fault != Fault::bad_permute, "cubex: permute_bytes takes u32: use bit_cast<u32>(x)");
    static_assert(
        fault != Fault::bad_bitfield,
        "cubex: a bit field lies in an integer from i8 to u64, and its offset and its count are u32 or usize");
    static_assert(fault != Fault::bad_format,
                  "cubex: the text must have one {} for each value, or a format that suits it such as {:8.3f} or "
                  "{:#x}; write a brace "
                  "as {{ or }}");
    static_assert(fault != Fault::bad_case,
                  "cubex: switch_ takes an integer, then case_(literals..., body) any number of times, then at most "
                  "one default_(body)");
    static_assert(fault != Fault::not_indexable, "cubex: only a buffer, an array, a line or a tuple takes [index]");
    static_assert(fault != Fault::not_writable,
                  "cubex: this cannot be assigned: a value of let and an argument of a fn are read-only; declare it "
                  "as a Var, or pass it as ref(...)");
    static_assert(fault != Fault::writes_input, "cubex: an In or a table is read-only: make the parameter an Out");
    static_assert(fault != Fault::too_large,
                  "cubex: this is too large: an expression may have 4096 nodes, and a kernel 60000 at a depth of 400, "
                  "counting a shared part at each use; name values with let or fn, and repeat with unroll");
    static_assert(fault != Fault::too_deep,
                  "cubex: let, fn and loops nest more than 64 deep in this kernel, or a fn leads back to itself; one "
                  "let may name many values");
    static_assert(fault != Fault::too_many_operands,
                  "cubex: a let or a fn takes at most 128 operands: nest another let, or use a local array");
    static_assert(fault != Fault::recursion,
                  "cubex: a fn cannot call itself, so it cannot be its own argument: use a loop");
    static_assert(
        fault != Fault::returns_nothing,
        "cubex: this lambda returns nothing: return its statement or value, and join several with block(...)");
    static_assert(fault != Fault::wrong_arity,
                  "cubex: this lambda cannot take the names that are bound for it: it needs one `auto` parameter for "
                  "each, and in a let for each part of a tuple");
    static_assert(fault != Fault::escapes,
                  "cubex: a buffer or an array cannot be the result of a let, a fn or a block");
    static_assert(fault != Fault::bad_parameter,
                  "cubex: each parameter of a kernel is an In, Out, Scalar, InTensor or OutTensor, or an Optional or a "
                  "Sequence of one");
    static_assert(fault != Fault::repeated_name, "cubex: two parameters of this kernel have the same name");
    static_assert(
        fault != Fault::bad_geometry,
        "cubex: a cube has 1 to 1024 units, at most 64 along z, and a plane size is a power of two up to 128");
    static_assert(fault != Fault::bad_cluster, "cubex: a cluster has 1 to 8 cubes");
    static_assert(fault != Fault::bad_resident, "cubex: resident takes 1 to 32 cubes");
    static_assert(fault != Fault::bad_options,
                  "cubex: between its cube and its lambda a kernel takes plane, cluster and resident, in that order");
    static_assert(fault != Fault::bad_launcher,
                  "cubex: launcher takes a name, and then what kernel(...), steps(...) or variants(...) makes");
    static_assert(fault != Fault::large_launcher,
                  "cubex: a launcher may have 1000000 nodes in all: share its kernels among several");
    static_assert(fault != Fault::not_exported,
                  "cubex: generate takes launcher(\"name\", kernels...) and host_type<...>");
    static_assert(fault != Fault::bad_variants,
                  "cubex: variants takes its lists of types, then its lists of values, then a lambda with a template "
                  "parameter for each list");
    static_assert(fault != Fault::not_a_kernel,
                  "cubex: this takes what kernel(...), steps(...) or variants(...) makes");
    static_assert(fault != Fault::not_a_function,
                  "cubex: grad, vjp, jvp and with_gradient take a fn, and give one to call: write grad(f)(x)");
    static_assert(fault != Fault::nothing_varies,
                  "cubex: no argument has a gradient: integers, literals and buffers are constants; write "
                  "cast<f32>(x), or accumulating(buffer, gradient)");
    static_assert(fault != Fault::needs_scalar_result,
                  "cubex: grad takes a fn that gives one float: for any other result, write vjp(f)(x..., seed)");
    static_assert(fault != Fault::no_float_result, "cubex: this fn gives no float, and so has no derivative");
    static_assert(fault != Fault::bad_seed,
                  "cubex: the last argument of vjp(f) is the gradient of f's result, and has that result's type");
    static_assert(fault != Fault::bad_tangents,
                  "cubex: jvp(f) takes f's arguments, and then a tangent of the same type for each that is not a "
                  "constant; integers, literals and buffers are constants");
    static_assert(fault != Fault::bad_rule,
                  "cubex: the rule of with_gradient takes the fn's arguments and a seed, and gives a gradient of each "
                  "argument's type, in a tuple if there are several; integers, literals and buffers get none");
    static_assert(fault != Fault::bad_accumulating,
                  "cubex: accumulating takes a buffer or a tensor, and an Out of the same rank for its gradient, "
                  "whose elements are the same or, for floats, any floats with as many lanes");
    static_assert(fault != Fault::bad_most, "cubex: at_most takes a count of turns from 1 up, and then a range");
};

// Reports a mistake where no function returns it, and gives a tree to carry on with.
template <Fault fault, class... Types> struct Reported {
    using tree = PoisonTree;
    using type = Poison;
    // To clang a class whose assertion failed is broken, and so is any that uses it outside a `requires`.
    enum : bool { said = requires { sizeof(Refusal<fault, Types...>); } };
};

}  // namespace cubex::detail::front
