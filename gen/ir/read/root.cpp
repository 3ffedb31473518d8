// The outside of a kernel: its parameters, conditions and extent, once for the device and once for the host.
#include <algorithm>
#include <cubex/ir/digest.hpp>

#include "ir/read/reader.hpp"

namespace cubex::detail::gen {
namespace {

constexpr std::size_t max_parameters = 256;

// The cubes of `over` and `over_cubes`, where the kernel names none, by the number of axes.
constexpr std::array<u32, 3> default_cubes[] = {{256, 1, 1}, {32, 8, 1}, {32, 4, 2}};

bool is_comparison(const Tree& tree) { return is_among(tree.op, OpGroup::comparison); }

// The host works out a condition or an extent with a usize of 64 bits, and with its own floats. The device may assume
// what the host found only where its own arithmetic gives the same.
bool device_agrees(const Tree& tree) {
    if (!std::ranges::all_of(tree.args, device_agrees)) return false;
    const auto has_size = [](const Tree& part) { return is_size(part.type->sort.elem); };
    // A device may take a subnormal for zero.
    if (is_float(tree.type->sort.elem)) return false;
    const Op op = tree.op;
    if (is_comparison(tree) || is_among(op, Op::len, Op::lines, Op::shape, Op::stride)) return true;
    switch (op) {
        case Op::literal:
        case Op::data:
        case Op::param:
        case Op::member:
        case Op::swizzle:
        case Op::index:
        case Op::view:
        case Op::slice:
        case Op::storage:
        case Op::is_present:
        case Op::is_aligned:
        case Op::list_len:
        case Op::device_cores:
        case Op::and_then:
        case Op::or_else:
        case Op::select:
        case Op::min:
        case Op::max:
        case Op::bit_and:
        case Op::is_multiple_of: return true;
        case Op::div:
        case Op::rem:
        case Op::div_ceil: return tree.type->sort.elem != Elem::isize;
        case Op::cast: {
            const Elem from = tree.args[0].type->sort.elem;
            const bool is_kept = from == Elem::u8 || from == Elem::u16 ||
                                 from == (tree.type->sort.elem == Elem::usize ? Elem::u32 : Elem::i32);
            return !has_size(tree) || is_kept;
        }
        default: return info(op).effect == Effect::pure && !has_size(tree) && std::ranges::none_of(tree.args, has_size);
    }
}

bool holds_on_device(const Tree& condition) {
    if (!is_comparison(condition) || condition.op == Op::ne) return device_agrees(condition);
    const auto bounded = [&](std::size_t low) {
        return agrees_if_it_fits(condition.args[low]) && device_agrees(condition.args[1 - low]);
    };
    return (is_among(condition.op, Op::eq, Op::lt, Op::le) && bounded(0)) ||
           (is_among(condition.op, Op::eq, Op::gt, Op::ge) && bounded(1));
}

// The parts of a condition that the device may assume.
void gather_facts(const Tree& condition, std::vector<const Tree*>& facts) {
    if (condition.op == Op::and_then) {
        for (const Tree& part : condition.args) gather_facts(part, facts);
    } else if (holds_on_device(condition)) {
        facts.push_back(&condition);
    }
}

bool has_tiles(const Tree& tree) { return tree.type->sort.is_tile() || std::ranges::any_of(tree.args, has_tiles); }

void require_no_later_variants(const Tree& group) {
    if (group.number == export_later_variants) throw UserError("later_variants stands only by itself, in a launch");
}

void require_joinable(const Kernel& kernel) {
    if ((kernel.flags & joining_bits) == 0) return;
    const Joining how = Joining::of(static_cast<u32>(kernel.flags >> joining_shift));
    std::vector<std::size_t> ranks;
    for (const Parameter& one : kernel.parameters) {
        if (one.is_tensor() && ranks.size() < how.tensors) ranks.push_back(one.type->count);
    }
    if (ranks.size() < how.tensors || std::ranges::count(ranks, ranks[0]) != how.tensors || ranks[0] < how.kept)
        throw UserError(concat("joined_axes needs it to have ",
                               how.tensors,
                               " tensors of one rank, which is at least ",
                               std::max<int>(how.kept, 1)));
    const auto scalar = std::ranges::find(kernel.parameters, false, &Parameter::is_memory);
    if (how.has_axis && (scalar == kernel.parameters.end() || scalar->type->sort != number_sort(Elem::u32)))
        throw UserError("joined_axes with has_axis needs its first Scalar to be a u32");
}

// Whether it would if the operands of each needs_whole_operands fitted the device's usize.
bool agrees_if_parts_fit(const Tree& tree) {
    const bool is_arithmetic = is_among(tree.op, OpGroup::polynomial) || needs_whole_operands(tree.op);
    if (is_arithmetic && tree.type->sort.elem == Elem::usize)
        return std::ranges::all_of(tree.args, agrees_if_parts_fit);
    return device_agrees(tree) || (tree.op == Op::cast && tree.args[0].op == Op::literal);
}

}  // namespace

// Sums and products wrap around, so they agree whenever the host's result fits the device's usize.
bool agrees_if_it_fits(const Tree& tree) {
    const bool wraps = is_among(tree.op, OpGroup::polynomial) && tree.type->sort.elem == Elem::usize;
    return wraps ? std::ranges::all_of(tree.args, agrees_if_it_fits) : device_agrees(tree);
}

std::vector<Exported> flatten(const Tree& group, u64 flags) {
    if (group.op != Op::variants) return {{&group, flags}};
    require_no_later_variants(group);
    std::vector<Exported> kernels;
    for (const Tree& member : group.args) {
        for (const Exported& kernel : flatten(member, flags_within(flags, group.number))) kernels.push_back(kernel);
    }
    return kernels;
}

std::vector<Parameter> parameters_of(const Tree& kernel) {
    std::vector<Parameter> parameters;
    for (const Tree& tree : std::span(kernel.args).first(kernel.args.size() - 1)) {
        Parameter parameter{tree.args[0].type->text,
                            tree.type,
                            (tree.number & 1) != 0,
                            0,
                            static_cast<u32>(tree.number >> 32)};
        parameter.is_list = (tree.number & param_is_list) != 0;
        if (parameter.is_list && tree.number != param_is_list)
            throw UserError(concat("the BufferList ",
                                   parameter.name,
                                   " cannot be Optional or in a Sequence: pass an empty span for none"));
        const TypeInfo& element = parameter.element();
        parameter.alignment = element.sort.kind == Sort::Kind::record
                                  ? static_cast<u32>(element.alignment)
                                  : Type(element.sort.elem, std::max(element.sort.lanes, 1)).bytes();
        parameter.alignment = std::min(parameter.alignment, 16U);
        if (!parameter.is_memory() && element.bytes > max_argument_bytes) {
            throw UserError(concat("the Scalar ",
                                   parameter.name,
                                   " has more than ",
                                   max_argument_bytes,
                                   " bytes: pass it in a buffer"));
        }
        for (; parameter.index < std::max(parameter.count, 1U); ++parameter.index) parameters.push_back(parameter);
    }
    if (parameters.size() > max_parameters)
        throw UserError(concat("a kernel may have at most ", max_parameters, " parameters"));
    return parameters;
}

Kernel read_kernel(const Exported& exported, std::string name) {
    const Tree& tree = *exported.tree;
    const KernelOptions options = KernelOptions::of(tree.number);
    Kernel kernel;
    kernel.name = std::move(name);
    kernel.flags = exported.flags;
    // Tuning results outlast the flags that leave a variant's own speed alone.
    kernel.digest = Digest()
                        .add(digest(tree))
                        .add(exported.flags & ~(joining_bits | export_for_speed | export_any_plane_size | export_early))
                        .value();
    kernel.parameters = parameters_of(tree);
    if (kernel.is_gated()) kernel.parameters.push_back(gate_parameter());
    require_joinable(kernel);
    kernel.cube = {options.cube[0], options.cube[1], options.cube[2]};
    kernel.plane = options.plane;
    kernel.cluster = std::max<u32>(options.cluster, 1);
    kernel.resident = options.resident;
    if (tree.op == Op::steps) kernel.geometry = Geometry::steps;
    if (tree.op != Op::steps && has_tiles(tree)) kernel.tiling = {.has_units = kernel.units() != 0};
    kernel.host = Reader(kernel, Reader::Side::host).read_root(tree);
    if (tree.op != Op::steps) kernel.device = Reader(kernel, Reader::Side::device).read_root(tree);
    return kernel;
}

Function read_function(const Tree& tree) {
    Kernel none;
    return Reader(none, Reader::Side::device).read_polyfill(tree);
}

Function Reader::read_root(const Tree& root) {
    for (std::size_t i = 0; i < kernel_.parameters.size(); ++i)
        parameters_.push_back(read_parameter(static_cast<u16>(i)));
    if (kernel_.is_gated()) gate_ = parameters_.back();
    if (root.op != Op::steps) find_sized_arrays(root.args.back(), false);
    read_outermost(root.args.back());
    if (side_ == Side::host) take_shared();
    return std::move(function);
}

Function Reader::read_polyfill(const Tree& root) {
    for (std::size_t i = 0; i + 1 < root.args.size(); ++i) {
        const bool place = root.args[i].op == Op::ref;
        const Sort sort = root.args[i].type->sort;
        const Value input = emit(Op::input, type_of(sort), {}, i);
        Operand operand = place ? Operand{Operand::Kind::place, {sort}} : number(sort, input);
        if (place) operand.cells.push_back({input, input->type});
        bind(i, operand);
    }
    const Operand result = read_value(root.args.back());
    if (result.kind == Operand::Kind::value) function.result = result.values[0];
    // The tree does not outlive this, and a message should show the user's statement anyway.
    for (Inst& inst : function.pool) inst.source = nullptr;
    return std::move(function);
}

void Reader::read_outermost(const Tree& tree) {
    const Override at(source, &tree);
    const bool steps = kernel_.geometry == Geometry::steps;
    if (tree.op == Op::scheduled) {
        if (!kernel_.tiling) throw UserError("a schedule is for a kernel with tiles, and this has none");
        kernel_.tiling->schedule = Schedule::of(tree.number);
        read_outermost(tree.args[0]);
    } else if (tree.op == Op::when || tree.op == Op::expects) {
        read_condition(tree.op, tree.args[0]);
        read_outermost(tree.args[1]);
    } else if (!steps && (tree.op == Op::over || tree.op == Op::over_cubes)) {
        read_extent(tree);
    } else if (steps || side_ == Side::device) {
        read_for_effect(tree);
    }
}

void Reader::read_condition(Op op, const Tree& condition) {
    if (side_ == Side::device) {
        std::vector<const Tree*> facts;
        gather_facts(condition, facts);
        for (const Tree* fact : facts) emit(Op::assume, {}, {read_as(*fact, Elem::boolean)});
        return;
    }
    // So the message names the clause that failed.
    if (op == Op::expects && condition.op == Op::and_then) {
        for (const Tree& clause : condition.args) read_condition(op, clause);
        return;
    }
    Values args{read_as(condition, Elem::boolean)};
    if (op == Op::expects && is_comparison(condition)) {
        const Value comparison = args[0];
        for (const Value side : comparison->args) args.push_back(printable(side, true));
    }
    emit(op, {}, args, 0, intern(spell(condition)));
}

void Reader::read_extent(const Tree& tree) {
    const bool units = tree.op == Op::over;
    const std::size_t axes = tree.args.size() - 1;
    kernel_.geometry = units ? Geometry::units : Geometry::cubes;
    if (units && kernel_.cluster > 1)
        throw UserError("a kernel with clusters runs whole cubes: use over_cubes", source);
    if (units && kernel_.tiling) throw UserError("a whole cube holds a tile: use over_cubes", source);
    kernel_.axes = static_cast<int>(axes);
    if (kernel_.units() == 0) kernel_.cube = default_cubes[units ? axes - 1 : 0];

    Values extents;
    for (std::size_t axis = 0; axis < axes; ++axis) extents.push_back(read_as(tree.args[axis].args[0], Elem::usize));
    if (side_ == Side::host) {
        for (std::size_t axis = 0; axis < axes; ++axis) emit(Op::extent, {}, {extents[axis]}, axis);
        return;
    }

    // The device takes the extent that the host worked out, and needs its own only to prove things about the index.
    const auto agrees = [](const Tree& extent) { return agrees_if_it_fits(extent.args[0]); };
    const auto may_agree = [](const Tree& extent) { return agrees_if_parts_fit(extent.args[0]); };
    if (kernel_.tiling && std::ranges::all_of(std::span(tree.args).first(axes), may_agree)) emit(Op::grid, {}, extents);
    Values positions;
    Value active = truth(true);
    for (u16 axis = 0; axis < 3; ++axis) {
        positions.push_back(
            cast(emit(units ? Op::absolute_pos : Op::cube_pos, units ? usize_ : Elem::u32, {}, axis), usize_));
        if (!units || (axis >= axes && kernel_.cube[axis] == 1)) continue;
        const Value extent = axis < axes
                                 ? argument(usize_, {Source::extent, static_cast<u8>(Type(usize_).bytes()), 0, axis})
                                 : size_constant(1);
        active = both(active, apply(Op::lt, {positions[axis], extent}));
    }
    if_(active, [&] {
        const Scope scope(*this);
        for (std::size_t axis = 0; axis < axes; ++axis) {
            if (agrees(tree.args[axis])) assume(Op::lt, positions[axis], extents[axis]);
            bind_index(is_binder(tree) ? nullptr : &tree.args[axis].args[1], tree.number + axis, size(positions[axis]));
        }
        read_for_effect(tree.args.back());
    });
}

void Reader::refuse_on_host(const Tree& tree) const {
    const Op op = tree.op;
    const bool of_units = info(op).effect == Effect::together || is_atomic_or_fence(op) || is_of_matrices(op) ||
                          (is_position(op) && op != Op::device_cores && !(op == Op::cube_dim && is_sizing_)) ||
                          is_among(op,
                                   OpGroup::barrier,
                                   OpGroup::tile,
                                   Op::tile_broadcast,
                                   Op::shared,
                                   Op::print_,
                                   Op::assert_,
                                   Op::cube_pos_cluster,
                                   Op::cluster_dim,
                                   Op::phase_barriers);
    if (!of_units && !tree.type->sort.is_tile()) return;
    throw UserError(
        concat(is_sizing_ ? "the launcher works out the count of shared_sized from the arguments, so it cannot use "
                          : "an extent, a condition and the body of steps run on the host and depend only on "
                            "arguments, so they cannot use ",
               tree.type->sort.is_tile() || is_among(op, OpGroup::tile) ? "tiles" : info(op).name,
               op == Op::assert_ ? "; use expects" : ""),
        source);
}

}  // namespace cubex::detail::gen
