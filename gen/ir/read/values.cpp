// Which reader takes which node, and operations on values.
#include <algorithm>

#include "ir/numbers.hpp"
#include "ir/read/reader.hpp"

namespace cubex::detail::gen {

Operand Reader::read(const Tree& tree) {
    if (side_ == Side::host) refuse_on_host(tree);
    if (is_atomic(tree.op)) return read_atomic(tree);
    if (is_position(tree.op)) return read_position(tree);
    if (is_asynchronous(tree.op)) {
        read_asynchronous(tree);
        return {};
    }
    if (is_among(tree.op, OpGroup::fragment)) return read_matrices(tree);
    if (is_among(tree.op, OpGroup::tile, Op::tile_broadcast)) return read_tile_operation(tree);
    switch (tree.op) {
        case Op::tile_element: return read_tile_element(tree);
        case Op::literal: return {Operand::Kind::literal, Form::of(*tree.type)};
        case Op::constant: return tree.args.empty() ? read_constant(tree) : read_bytes(tree);
        case Op::param: return read_whole_parameter(tree);
        case Op::chosen: return read_chosen(tree);
        case Op::list_len: return size(list_length(position_of(tree.args[0])));
        case Op::bound: return names_[tree.number];
        case Op::name: return read_name(tree);
        case Op::define: {
            const Scope of_its_own(*this);
            read_definition(tree);
            return {};
        }
        case Op::called: return read(tree.args[1]);
        case Op::derive: return read_derivative(tree);
        case Op::seed: return seed_;
        case Op::stop_gradient: return read_stop_gradient(tree);
        case Op::accumulating: return read_accumulating(tree);
        case Op::swizzle: return read_swizzle(tree);
        case Op::cached: {
            Operand memory = read(tree.args[0]);
            for (Cell& cell : memory.cells)
                cell.cache = cell.root->op == Op::buffer ? static_cast<Cache>(tree.number) : Cache::usual;
            return memory;
        }
        case Op::is_present: {
            const Value given = argument(Elem::u32, {Source::present, 4, position_of(tree.args[0])});
            return number(tree.type->sort, cast(given, Elem::boolean));
        }
        case Op::cast:
        case Op::bit_cast: return read_cast(tree);
        case Op::line:
        case Op::make: return read_composite(tree);
        case Op::precise: {
            const Override exactly(precise, true);
            return read_value(tree.args[0]);
        }
        case Op::var: return declare(Form::of(*tree.type), convert_all(read_value(tree.args[0]), Form::of(*tree.type)));
        case Op::ref: return read(tree.args[0]);
        case Op::index:
        case Op::element: return read_index(tree);
        case Op::assign:
        case Op::update: return read_assignment(tree);
        case Op::local:
        case Op::shared: return read_array(tree);
        case Op::table: return read_table(tree);
        case Op::shared_of: return read_shared_of(tree);
        case Op::tile_of: return read_tile_of(tree);
        case Op::transposed: return tree.type->sort.is_tile() ? read_tile_operation(tree) : read_transposed(tree);
        case Op::copy_async: read_copy(tree); return {};
        case Op::fragment_row:
        case Op::fragment_column: return read_matrices(tree);
        case Op::phase_barriers: return declare_barriers(tree);
        case Op::cluster_dim: return size(size_constant(kernel_.cluster));
        case Op::cube_pos_cluster:
            return size(
                cast(apply(Op::rem, {emit(Op::cube_pos, Elem::u32), constant(Elem::u32, kernel_.cluster)}), usize_));
        case Op::sync_cube:
            tree.number == whole_grid ? read_sync_grid()
                                      : void(emit(Op::sync_cube, {}, {}, kernel_.cluster > 1 ? tree.number : 0));
            return {};
        case Op::slice:
        case Op::view:
        case Op::storage: return read_view(tree);
        case Op::len:
        case Op::lines:
        case Op::shape:
        case Op::stride:
        case Op::coordinate: return read_measure(tree);
        case Op::block: return read_block(tree);
        case Op::let:
        case Op::call: return read_binder(tree);
        case Op::if_: return read_if(tree);
        case Op::switch_: return read_switch(tree);
        case Op::and_then:
        case Op::or_else: return read_logic(tree);
        case Op::break_:
        case Op::continue_:
        case Op::return_:
        case Op::terminate_: return read_jump(tree);
        case Op::scratch: return read_scratch(tree);
        case Op::as_tensor: return read_as_tensor(tree);
        case Op::is_aligned: return read_is_aligned(tree);
        case Op::for_:
        case Op::unroll: read_for(tree); return {};
        case Op::while_:
        case Op::loop: read_loop(tree); return {};
        case Op::print_:
        case Op::assert_: read_message(tree); return {};
        case Op::launch: read_launch(tree); return {};
        case Op::break_unless: read_break_unless(tree); return {};
        case Op::device_shared_bytes:
            require(kernel_.geometry == Geometry::steps,
                    "device_shared_bytes stands only in steps: pass it as a Scalar");
            return size(emit(tree.op, usize_));
        case Op::over:
        case Op::over_cubes:
        case Op::when:
        case Op::expects:
            throw UserError(concat(info(tree.op).name,
                                   " must stand outermost in a kernel, with only `when` and `expects` around it"),
                            &tree);
        case Op::range:
            throw UserError("a range stands only in for_ or unroll; name it with `auto`, not with let", source);
        case Op::case_: throw UserError("case_ and default_ stand only in switch_", source);
        case Op::poison:
            throw UserError("a lambda of this kernel cannot be called with the names that are bound for it", source);
        default: return read_operation(tree);
    }
}

Operand Reader::read_operation(const Tree& tree) {
    if (tree.type->sort.is_literal()) {  // a negation
        read(tree.args[0]);
        return {Operand::Kind::literal, Form::of(*tree.type)};
    }
    const std::vector<Operand> operands = read_values(tree.args);
    const Op op = tree.op == Op::and_then ? Op::bit_and : tree.op == Op::or_else ? Op::bit_or : tree.op;
    if (const Form form = Form::of(*tree.type); form.is_vector())
        return by_lanes(form, operands, [&](std::span<const Operand> lanes) { return operate(op, lanes); });
    if (info(op).rule != Rule::special) return operate(op, operands);

    Values args;
    for (const Operand& operand : operands) args.push_back(alone(operand).values[0]);
    const Value result = emit(tree.op, type_of(tree.type->sort), args, tree.number);
    return result->type.elem == Elem::none ? Operand{} : number(tree.type->sort, result);
}

std::vector<Operand> Reader::read_values(std::span<const Tree> trees) {
    std::vector<Operand> operands;
    for (const Tree& tree : trees) operands.push_back(read_value(tree));
    return operands;
}

// Reads a place now, so that operands are evaluated from left to right.
Operand Reader::settle(Operand operand) {
    if (operand.kind != Operand::Kind::place) return operand;
    Operand value{Operand::Kind::value, operand.form};
    for (const Cell& cell : operand.cells) value.values.push_back(load_cell(cell));
    return value;
}

Operand Reader::alone(const Operand& operand) {
    if (operand.kind != Operand::Kind::literal) return operand;
    const Verdict met = meet({operand.form.sort});
    const Sort sort =
        met.fault == Fault::none ? met.result : number_sort(operand.form.sort.negative ? Elem::i32 : Elem::u32);
    return number(sort, convert(operand, sort));
}

Elem Reader::resolve(Elem elem) const {
    if (elem == Elem::isize) return usize_ == Elem::u64 ? Elem::i64 : Elem::i32;
    return elem == Elem::usize ? usize_ : elem;
}

Value Reader::convert(const Operand& operand, Sort sort) {
    const Type type = type_of(sort);
    if (operand.kind == Operand::Kind::literal)
        return constant(type, encode_literal(*operand.form.info, type.elem, source));
    const Value value = cast(operand.values[0], type.elem);
    return type.is_tile() ? spread(value, type) : is_tile(value) ? value : broadcast(value, type.lanes);
}

Values Reader::convert_all(const Operand& operand, const Form& form) {
    if (!form.is_record()) return {convert(operand, form.sort)};
    if (!form.is_vector() && operand.form.is_record()) return operand.values;
    if (!form.is_vector()) {
        Values zeros;
        for (const Leaf& leaf : form.leaves()) zeros.push_back(constant(type_of(leaf.sort), 0));
        return zeros;
    }
    return by_lanes(form,
                    {&operand, 1},
                    [&](std::span<const Operand> lane) {
                        return number(form.info->element->sort, convert(lane[0], form.info->element->sort));
                    })
        .values;
}

Operand Reader::operate(Op op, std::span<const Operand> operands) {
    Sort sorts[3];
    std::ranges::transform(operands, sorts, [](const Operand& operand) { return operand.form.sort; });
    const Verdict verdict = judge(op, sorts, sorts + operands.size());
    if (verdict.fault != Fault::none)
        throw InternalError(concat(info(op).name, " passed the front end with wrong operands"));

    const Rule rule = info(op).rule;
    const Apart odd = apart(rule);
    const Form form =
        verdict.operands.kind == Sort::Kind::record ? operands[odd.position == 0 ? 1 : 0].form : Form{verdict.operands};
    Operand result{Operand::Kind::value, form.is_record() ? form : Form{verdict.result}};
    const std::vector<Leaf> leaves = form.leaves();
    for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) {
        const Sort sort = leaves[leaf].sort;
        Values args;
        for (const Operand& operand : operands) {
            if (std::ssize(args) != odd.position) {
                args.push_back(form.is_record() ? operand.values[leaf] : convert(operand, sort));
            } else if (rule == Rule::shuffle) {
                args.push_back(convert(operand, number_sort(Elem::u32)));
            } else if (rule == Rule::shift) {
                // A count is taken modulo the width, so cutting it to the other operand's type loses nothing.
                args.push_back(convert(alone(operand), sort));
            } else {
                args.push_back(convert(operand, number_sort(odd.elem, sort.lanes)));
            }
        }
        result.values.push_back(apply(op, args));
    }
    return result;
}

Operand Reader::read_cast(const Tree& tree) {
    Operand operand = read_value(tree.args[0]);
    const Form form = Form::of(*tree.type);
    if (!form.is_record()) return cast_to(tree.op, form.sort, operand);
    if (!form.is_vector()) return operand;
    return by_lanes(form, {&operand, 1}, [&](std::span<const Operand> lane) {
        return cast_to(tree.op, tree.type->element->sort, lane[0]);
    });
}

Operand Reader::cast_to(Op op, Sort sort, const Operand& operand) {
    if (op == Op::bit_cast) return number(sort, bit_cast(alone(operand).values[0], type_of(sort)));

    const bool direct = operand.kind == Operand::Kind::literal && fits(operand.form.sort, sort.elem);
    const Value value = convert(direct ? operand : alone(operand), sort);
    return number(sort, is_narrow_float(sort.elem) ? apply(Op::rounded, {value}) : value);
}

Operand Reader::read_constant(const Tree& tree) {
    Operand result{Operand::Kind::value, Form::of(*tree.type)};
    for (const Leaf& leaf : result.form.leaves()) {
        const bool halved = is_size(leaf.sort.elem) && usize_ == Elem::u32;
        result.values.push_back(constant(type_of(leaf.sort), halved ? tree.number >> 32 : tree.number));
    }
    return result;
}

Operand Reader::read_position(const Tree& tree) {
    if (tree.op == Op::device_cores) return size(cast(argument(Elem::u32, {Source::device_cores, 4}), usize_));
    const bool over_grid = tree.op == Op::cube_pos || tree.op == Op::cube_count;
    const bool wide = tree.op == Op::absolute_pos || (over_grid && tree.number == all_axes);
    return size(cast(emit(tree.op, wide ? usize_ : Elem::u32, {}, tree.number), usize_));
}

}  // namespace cubex::detail::gen
