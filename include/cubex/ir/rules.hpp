// The type rules of the table of operations.
#pragma once
#include <cubex/ir/ops.hpp>
#include <cubex/ir/sorts.hpp>
#include <initializer_list>

namespace cubex::detail {

// A user's mistake. lang/detail/refusal.hpp has the words for each.
enum class Fault : u8 {
    none,
    reported,  // it follows from an earlier one
    raw_number,
    not_an_expression,
    stray_declaration,
    uncalled_len,
    increment,
    dropped_value,
    needs_value,
    memory_as_value,
    arms_differ,
    mixed_types,
    mixed_widths,
    mixed_shapes,
    takes_no_tile,
    literal_does_not_fit,
    decimal_for_integer,
    number_for_record,
    several_in_arm,
    no_operator,
    needs_number,
    needs_integer,
    needs_float,
    needs_bool,
    needs_scalar,
    needs_constant,
    needs_memory,
    needs_tile,
    needs_shared_tile,
    needs_fragment,
    needs_barrier,
    needs_tensor,
    needs_range,
    needs_lambda,
    needs_let,
    needs_var,
    needs_vector,
    needs_matrix,
    storage_only,
    bad_condition,
    bad_element,
    bad_width,
    bad_index,
    bad_rank,
    bad_axes,
    bad_extent,
    bad_alignment,
    bad_swizzle,
    bad_fragment,
    bad_tile,
    bad_tile_access,
    bad_tile_fn,
    bad_dot,
    bad_schedule,
    bad_count,
    bad_member,
    bad_bit_cast,
    bad_atomic,
    bad_packed_dot,
    bad_permute,
    bad_bitfield,
    bad_format,
    bad_case,
    bad_name,
    bad_parts,
    bad_letters,
    bad_vector,
    other_memory,
    not_indexable,
    not_writable,
    writes_input,
    too_large,
    too_deep,
    too_many_operands,
    recursion,
    returns_nothing,
    wrong_arity,
    escapes,
    bad_parameter,
    repeated_name,
    bad_geometry,
    bad_cluster,
    bad_resident,
    bad_options,
    bad_launcher,
    large_launcher,
    not_exported,
    bad_variants,
    not_a_kernel,
    not_a_function,
    nothing_varies,
    needs_scalar_result,
    no_float_result,
    bad_seed,
    bad_tangents,
    bad_rule,
    bad_accumulating,
    bad_most,
};

struct Verdict {
    Fault fault = Fault::none;
    Sort operands{};  // the type in which they meet
    Sort result{};
};

constexpr Fault first_of(std::initializer_list<Fault> faults) {
    for (const Fault fault : faults) {
        if (fault != Fault::none) return fault;
    }
    return Fault::none;
}

constexpr Fault unless(bool holds, Fault fault) { return holds ? Fault::none : fault; }

// Why something cannot stand in a kernel at all.
constexpr Fault operand_fault(Sort sort) {
    switch (sort.kind) {
        case Sort::Kind::raw: return Fault::raw_number;
        case Sort::Kind::declaration: return Fault::stray_declaration;
        case Sort::Kind::uncalled: return Fault::uncalled_len;
        case Sort::Kind::poison: return Fault::reported;
        case Sort::Kind::other: return Fault::not_an_expression;
        default: return Fault::none;
    }
}

constexpr Fault value_fault(Sort sort) {
    switch (sort.kind) {
        case Sort::Kind::memory: return Fault::memory_as_value;
        case Sort::Kind::tile: return Fault::takes_no_tile;
        case Sort::Kind::statement: return Fault::needs_value;
        case Sort::Kind::arms: return Fault::arms_differ;
        default: return operand_fault(sort);
    }
}

// Whether a decimal overflows is known only when the generator parses it.
constexpr bool fits(Sort literal, Elem elem) {
    if (elem == Elem::boolean) return false;
    if (literal.kind == Sort::Kind::real) return !is_int(elem);
    if (!is_int(elem)) return elem != Elem::f16 || literal.magnitude < 65520;
    const int bits = is_size(elem) ? 64 : bits_of(elem);
    if (!is_signed(elem)) return !literal.negative && literal.magnitude <= ~0ULL >> (64 - bits);
    return literal.magnitude <= (1ULL << (bits - 1)) - (literal.negative ? 0 : 1);
}

// The type in which values meet: literals take it, scalars broadcast, and u32 or i32 join usize or isize.
constexpr Verdict meet(const Sort* first, const Sort* last) {
    Sort common = number_sort(Elem::none);
    Elem alone = Elem::u32;
    for (const Sort* sort = first; sort != last; ++sort) {
        if (const Fault fault = value_fault(*sort); fault != Fault::none) return {fault};
        if ((sort->kind == Sort::Kind::record) != (first->kind == Sort::Kind::record)) return {Fault::mixed_types};
        if (sort->kind == Sort::Kind::real) alone = Elem::f32;
        if (sort->kind == Sort::Kind::whole && sort->negative && alone != Elem::f32) alone = Elem::i32;
        if (sort->kind != Sort::Kind::number) continue;

        const auto joins = [](Elem a, Elem b) {
            return (a == Elem::u32 && b == Elem::usize) || (a == Elem::i32 && b == Elem::isize);
        };
        if (common.elem == Elem::none || joins(common.elem, sort->elem)) common.elem = sort->elem;
        if (common.elem != sort->elem && !joins(sort->elem, common.elem)) return {Fault::mixed_types};
        if (common.lanes == 0) {
            common.lanes = sort->lanes;
            common.is_vector = sort->is_vector;
        }
        if (sort->lanes != 0 && sort->is_vector != common.is_vector) return {Fault::mixed_types};
        if (sort->lanes != 0 && sort->lanes != common.lanes) return {Fault::mixed_widths};
    }
    if (first != last && first->kind == Sort::Kind::record) return {Fault::none, *first, *first};
    if (common.elem == Elem::none) common.elem = alone;
    for (const Sort* sort = first; sort != last; ++sort) {
        if (sort->kind == Sort::Kind::real && is_int(common.elem)) return {Fault::decimal_for_integer};
        if (sort->is_literal() && !fits(*sort, common.elem)) return {Fault::literal_does_not_fit};
    }
    return {Fault::none, common, common};
}

constexpr Verdict meet(std::initializer_list<Sort> sorts) { return meet(sorts.begin(), sorts.end()); }

constexpr bool broadcasts(Sort from, Sort to) {
    return (from.rows() == 1 || from.rows() == to.rows()) && (from.columns() == 1 || from.columns() == to.columns());
}

constexpr bool has_tile(const Sort* first, const Sort* last) {
    while (first != last && !first->is_tile()) ++first;
    return first != last;
}

// The verdict on some operands, among which there may be tiles, from that on their elements.
constexpr Verdict over_tiles(Verdict verdict, const Sort* first, const Sort* last) {
    if (verdict.fault != Fault::none || !has_tile(first, last)) return verdict;
    if (verdict.result != number_sort(verdict.result.elem)) return {Fault::mixed_types};
    u32 rows = 1, columns = 1;
    for (const Sort* sort = first; sort != last; ++sort) {
        rows = rows == 1 ? sort->rows() : rows;
        columns = columns == 1 ? sort->columns() : columns;
        verdict.result = tile_sort(verdict.result.elem, rows, columns);
        if (!broadcasts(*sort, verdict.result)) return {Fault::mixed_shapes};
    }
    return verdict;
}
constexpr Verdict over_tiles(Verdict verdict, std::initializer_list<Sort> sorts) {
    return over_tiles(verdict, sorts.begin(), sorts.end());
}

// Why `value` cannot become a `target` without a cast.
constexpr Fault convert_fault(Sort target, Sort value) {
    if (target.is_tile()) {
        return first_of({convert_fault(element_sort(target), element_sort(value)),
                         unless(broadcasts(value, target), Fault::mixed_shapes)});
    }
    const Verdict met = meet({target, value});
    return first_of(
        {met.fault,
         unless(met.result.elem == target.elem, Fault::mixed_types),
         unless(met.result.lanes == target.lanes, target.lanes == 0 ? Fault::needs_scalar : Fault::mixed_widths)});
}

constexpr Fault condition_fault(Sort sort) {
    return first_of({value_fault(sort), unless(sort == number_sort(Elem::boolean), Fault::bad_condition)});
}

constexpr Fault index_fault(Sort sort) {
    const bool literal = sort.kind == Sort::Kind::whole && !sort.negative;
    return first_of({value_fault(sort), unless(literal || (is_int(sort.elem) && sort.lanes == 0), Fault::bad_index)});
}

constexpr Fault domain_fault(Rule rule, Sort sort) {
    const Elem elem = sort.elem;
    if (rule == Rule::any || rule == Rule::shuffle || rule == Rule::choice) return Fault::none;
    if (is_fp8(elem)) return Fault::storage_only;
    switch (rule) {
        case Rule::numeric:
        case Rule::ordering: return unless(is_int(elem) || is_float(elem), Fault::needs_number);
        case Rule::equality: return unless(elem != Elem::none, Fault::needs_number);
        case Rule::floating:
        case Rule::float_test:
        case Rule::int_power: return unless(is_float(elem), Fault::needs_float);
        case Rule::bitwise: return unless(is_int(elem) || elem == Elem::boolean, Fault::needs_integer);
        case Rule::logical: return unless(elem == Elem::boolean, Fault::needs_bool);
        case Rule::ballot: return condition_fault(sort);
        case Rule::match:
            return first_of({unless(is_int(elem), Fault::needs_integer), unless(sort.lanes == 0, Fault::needs_scalar)});
        case Rule::atomic: return unless(bits_of(elem) >= 16 && (sort.lanes == 0 || sort.is_vector), Fault::bad_atomic);
        case Rule::atomic_bits:
            return unless(is_int(elem) && bits_of(elem) >= 16 && sort.lanes == 0, Fault::bad_atomic);
        default: return unless(is_int(elem), Fault::needs_integer);
    }
}

// The operand that stands apart from the others, if the rule has one, and the type that it must have.
struct Apart {
    int position = -1;
    Elem elem = Elem::none;  // none for any integer
};

constexpr Apart apart(Rule rule) {
    switch (rule) {
        case Rule::shift: return {1, Elem::none};
        case Rule::int_power: return {1, Elem::i32};
        case Rule::shuffle: return {1, Elem::usize};
        case Rule::choice: return {0, Elem::boolean};
        default: return {};
    }
}

constexpr Verdict judge(Op op, const Sort* first, const Sort* last) {
    if (info(op).effect == Effect::pure && has_tile(first, last)) {
        Sort elements[3]{};
        for (const Sort* sort = first; sort != last; ++sort) elements[sort - first] = element_sort(*sort);
        return over_tiles(judge(op, elements, elements + (last - first)), first, last);
    }
    const Rule rule = info(op).rule;
    const Apart odd = apart(rule);
    const Sort other = odd.position < 0 ? Sort{} : first[odd.position];
    // The literal of `1_c << n` has only the count to meet.
    const bool together = odd.position < 0 || (rule == Rule::shift && first->is_literal() && !other.is_literal());

    Verdict verdict = together ? meet(first, last) : odd.position == 0 ? meet(first + 1, last) : meet(first, first + 1);
    if (verdict.fault != Fault::none) return verdict;
    Sort& common = verdict.operands;

    bool literals = true;
    for (const Sort* sort = first; sort != last; ++sort) literals = literals && sort->is_literal();
    if (literals && domain_fault(rule, common) == Fault::needs_float) common.elem = Elem::f32;

    if (!together) {
        const Verdict wanted = odd.elem == Elem::none ? meet({other}) : meet({number_sort(odd.elem), other});
        const int lanes = wanted.result.lanes;
        verdict.fault = first_of({
            value_fault(other),
            unless(odd.elem != Elem::boolean || other.elem == Elem::boolean, Fault::needs_bool),
            wanted.fault,
            unless(odd.elem != Elem::none || is_int(wanted.result.elem), Fault::needs_integer),
            unless(lanes == 0 || (rule != Rule::shuffle && common.kind == Sort::Kind::number), Fault::needs_scalar),
            unless(lanes == 0 || common.lanes == 0 || lanes == common.lanes, Fault::mixed_widths),
            unless(lanes == 0 || common.lanes == 0 || other.is_vector == common.is_vector, Fault::mixed_types),
        });
        if (lanes != 0) {
            common.lanes = lanes;
            common.is_vector = other.is_vector;
        }
    }
    verdict.fault = first_of({verdict.fault, domain_fault(rule, common)});

    verdict.result = common;
    if (gives_bool(rule)) verdict.result.elem = Elem::boolean;
    if (rule == Rule::bit_count) verdict.result.elem = Elem::u32;
    if (rule == Rule::ballot || rule == Rule::match) verdict.result = number_sort(Elem::u32, 4);
    return verdict;
}

constexpr Verdict judge(Op op, std::initializer_list<Sort> sorts) { return judge(op, sorts.begin(), sorts.end()); }

// The type of the index of range(end), range(begin, end) or range(begin, end, step).
constexpr Verdict judge_range(const Sort* first, const Sort* last) {
    Sort sorts[3]{};
    for (const Sort* sort = first; sort != last; ++sort) sorts[sort - first] = *sort;
    sorts[2].negative = false;  // an unsigned index may count down
    Verdict verdict = meet(sorts, sorts + (last - first));
    verdict.fault = first_of({verdict.fault,
                              unless(is_int(verdict.result.elem), Fault::needs_integer),
                              unless(verdict.result.lanes == 0, Fault::needs_scalar)});
    return verdict;
}

}  // namespace cubex::detail
