// What only steps may do: take scratch memory, and launch kernels.
#include <algorithm>

#include "ir/read/reader.hpp"

namespace cubex::detail::gen {
namespace {

bool states_extent(const Tree& kernel) {
    const Tree* body = &kernel.args.back();
    while (is_among(body->op, Op::scheduled, Op::when, Op::expects)) body = &body->args.back();
    return kernel.op == Op::steps || body->op == Op::over || body->op == Op::over_cubes;
}

// As on the host, a buffer of scalars suits a parameter of lines.
bool suits(const Parameter& parameter, const Operand& operand) {
    const TypeInfo& element = parameter.element();
    if (parameter.is_memory() != (operand.kind == Operand::Kind::memory)) return false;
    if (parameter.is_list != operand.is_list) return false;
    if (operand.form.is_record() ? operand.form.info != &element : element.sort.kind == Sort::Kind::record)
        return false;
    if (!parameter.is_memory()) return convert_fault(element.sort, operand.form.sort) == Fault::none;
    const std::size_t rank = parameter.is_tensor() ? parameter.type->count : 0;
    return element.sort.elem == operand.form.sort.elem &&
           (operand.shape.size() == rank || (operand.shape.empty() && rank == 1)) &&
           (operand.writable || parameter.type->access != Access::write);
}

std::string describe(const Parameter& parameter) {
    const char* kind = !parameter.is_memory() ? "Scalar" : parameter.type->access == Access::write ? "Out" : "In";
    return concat(parameter.is_list ? "BufferList<" : "",
                  kind,
                  parameter.is_tensor() ? "Tensor<" : "<",
                  quote(parameter.name),
                  ", ",
                  spell(parameter.element().sort),
                  parameter.is_list ? ">>" : ">");
}

}  // namespace

Operand Reader::read_scratch(const Tree& tree) {
    if (kernel_.geometry != Geometry::steps)
        throw UserError("scratch stands only in steps; a kernel has local and shared arrays", source);
    return scratch_of(*tree.type->element, read_as(tree.args[0], Elem::usize));
}

Operand Reader::scratch_of(const TypeInfo& type, Value count) {
    Operand result{Operand::Kind::memory, Form::of(type)};
    result.name = "scratch";
    result.writable = true;
    result.extents = {count};
    result.length = scaled(Op::mul, count, result.lanes());
    const u64 bytes = result.form.is_record() ? type.bytes : Type(type.sort.elem).bytes();
    const Value root = emit(Op::scratch, Elem::u8, {result.length}, bytes);
    for (const Leaf& leaf : leaves_of(type)) result.cells.push_back({root, type_of(leaf.sort)});
    return result;
}

Operand Reader::read_as_tensor(const Tree& tree) {
    require(kernel_.geometry == Geometry::steps,
            "as_tensor stands only in steps, whose launches check that it lies within its buffer");
    Operand tensor = read(tree.args[0]);
    for (std::size_t i = 1; i < tree.args.size(); ++i)
        (i <= tree.type->count ? tensor.shape : tensor.strides).push_back(read_as(tree.args[i], Elem::usize));
    tensor.extents = tensor.shape;
    tensor.extents.back() = scaled(Op::div, tensor.extents.back(), tensor.lanes());
    tensor.has_own_axes = true;
    return tensor;
}

Operand Reader::read_is_aligned(const Tree& tree) {
    const Operand memory = read(tree.args[0]);
    require(memory.cells[0].root->op == Op::buffer, "is_aligned_to takes a parameter, or a slice of one");
    const Value root = memory.cells[0].root;
    Value address = is_chosen_buffer(*root) && side_ == Side::host
                        ? cast(emit(Op::pointer, Elem::u64, {root}), Elem::u32)
                        : address_low(root);
    if (memory.first != nullptr) {
        const Value skipped =
            apply(Op::mul, {cast(memory.first, Elem::u32), like(address, memory.cells[0].step.stride)});
        address = apply(Op::add, {address, skipped});
    }
    return number(tree.type->sort, apply(Op::is_multiple_of, {address, like(address, tree.number)}));
}

// Of the kernels in the group that suit these arguments, whose parameters it leaves in `taken`.
std::size_t Reader::step_for(const Tree& group, const std::vector<Operand>& operands, std::vector<Parameter>& taken) {
    std::vector<Exported> kernels;
    const u64 flags = (kernel_.flags & ~(joining_bits | export_gated)) | (gate_ ? u64{export_gated} : 0);
    const std::vector<Exported> candidates = flatten(group, flags);
    for (const Exported& candidate : candidates) {
        if (!states_extent(*candidate.tree))
            throw UserError("a kernel in steps must state its extent, with over or over_cubes", source);
        const std::vector<Parameter> parameters = parameters_of(*candidate.tree);
        if (!std::ranges::equal(parameters, operands, suits)) continue;
        // A literal suits scalars of several types, and a buffer a tensor too. The first kernel decides which.
        const auto alike = [](const Parameter& a, const Parameter& b) {
            return a.is_memory() ? a.is_tensor() == b.is_tensor() : a.type == b.type;
        };
        if (kernels.empty()) taken = parameters;
        if (std::ranges::equal(parameters, taken, alike)) kernels.push_back(candidate);
    }
    if (kernels.empty()) {
        const std::string wanted =
            candidates.empty() ? "" : detail::join(parameters_of(*candidates[0].tree), ", ", describe);
        throw UserError(concat("the arguments of this launch do not suit its kernel, which takes (", wanted, ')'),
                        source);
    }

    const auto step = static_cast<std::size_t>(std::ranges::find(kernel_.steps, kernels) - kernel_.steps.begin());
    if (step == kernel_.steps.size()) kernel_.steps.push_back(kernels);
    return step;
}

void Reader::read_launch(const Tree& tree) {
    if (kernel_.geometry != Geometry::steps)
        throw UserError("launch stands only in steps; to call code from a kernel, make it a fn", source);
    const std::span<const Tree> given = std::span(tree.args).subspan(1);
    std::vector<Operand> operands;
    for (const Tree& one : given) operands.push_back(read_argument(one));
    launch(tree.args[0], std::move(operands), given);
}

// `given` are the trees of the first operands.
void Reader::launch(const Tree& group, std::vector<Operand> operands, std::span<const Tree> given) {
    std::vector<Parameter> taken(kernel_.declared().begin(), kernel_.declared().end());
    Launch launch;
    if (group.op != Op::variants || group.number != export_later_variants) {
        launch.step = step_for(group, operands, taken);
    } else {
        require(!gate_ || gate_->cells[0].root->op != Op::scratch,
                "later_variants cannot be launched in a loop that has a break_unless");
        require(std::ranges::equal(taken, operands, suits),
                "later_variants take what these steps do, which is (",
                detail::join(taken, ", ", describe),
                ')');
    }
    if (gate_) {
        operands.push_back(*gate_);
        taken.push_back(gate_parameter());
    }
    Values args;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const Operand& operand = operands[i];
        if (!operand.shape.empty() && !operand.has_own_axes) {
            launch.arguments.push_back({Passing::Kind::parameter, Slot::of(*operand.cells[0].root).parameter, {}});
        } else if (i < given.size() && given[i].op == Op::param &&
                   (taken[i].is_memory() || given[i].type == taken[i].type)) {
            launch.arguments.push_back({Passing::Kind::parameter, position_of(given[i]), {}});
        } else if (taken[i].is_memory()) {
            const Value root = operand.cells[0].root;
            if (root->op != Op::buffer && root->op != Op::scratch)
                throw UserError("launch takes parameters, scratch and slices of them, but no array or table", source);
            launch.arguments.push_back({Passing::Kind::slice, 0, {}});
            args.insert(args.end(),
                        {root, operand.first != nullptr ? operand.first : size_constant(0), operand.length});
            launch.arguments.back().rank = static_cast<u32>(operand.shape.size());
            args.insert(args.end(), operand.shape.begin(), operand.shape.end());
            args.insert(args.end(), operand.strides.begin(), operand.strides.end());
        } else {
            const Form form = Form::of(*taken[i].type);
            const Values values = convert_all(operand, form);
            Passing scalar{Passing::Kind::scalar, 0, {}};
            for (std::size_t leaf = 0; leaf < values.size(); ++leaf) {
                for (int lane = 0; lane < values[leaf]->type.lanes; ++lane) {
                    args.push_back(extract(values[leaf], lane));
                    const u32 bytes = args.back()->type.bytes();
                    scalar.parts.emplace_back(form.leaves()[leaf].offset + static_cast<u32>(lane) * bytes, bytes);
                    scalar.number = std::max(scalar.number, scalar.parts.back().first + bytes);
                }
            }
            launch.arguments.push_back(scalar);
        }
        launch.arguments.back().as_tensor = taken[i].is_tensor() && operand.shape.empty();
    }
    emit(Op::launch, {}, args, kernel_.launches.size());
    kernel_.launches.push_back(launch);
}

}  // namespace cubex::detail::gen
