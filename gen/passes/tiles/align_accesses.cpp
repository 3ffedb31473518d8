#include <algorithm>

#include "ir/text.hpp"
#include "passes/analyse/ranges.hpp"
#include "passes/tiles/pass.hpp"
#include "passes/tiles/passes.hpp"

namespace cubex::detail::gen::tiling {
namespace {

// A row or a column of fewer is not worth a variant that some calls cannot take.
constexpr u32 least_aligned_vector = 512;

class Aligner : public RangeRewriter {
public:
    Aligner(const Function& old, const std::set<u16>* by_columns, Alignments& assumed)
        : RangeRewriter(old),
          by_columns_(by_columns),
          assumed_(assumed),
          multiplies_(contains(old.body, Op::tile_dot)) {
        walk(old.body, [&](const Inst& inst) {
            if (inst.op == Op::tile_store && inst.args[0]->op == Op::buffer)
                stored_.insert(Slot::of(*inst.args[0]).parameter);
        });
    }

private:
    [[nodiscard]] u8 zeros_of(Value value) const {
        return is_tile(value) ? 0 : static_cast<u8>(std::min(ranges_.of(value).zeros, 16));
    }

    // How many neighbours can move as one, if the parameter is as aligned as need be or if nothing is known of it.
    [[nodiscard]] u32 lanes_of(const TileAccess& access, bool assumes) const {
        const auto has_columns = [](const TileAccess::Axis& axis) { return axis.coordinate->type.columns > 1; };
        const TileAccess::Axis& last = access.axes.back();
        if (access.facts.adds || std::ranges::any_of(access.axes, has_columns)) return 1;
        int zeros = std::min<int>(std::countr_zero(access.type.columns), zeros_of(last.coordinate));
        if (!assumes) {
            if (access.root->op != Op::shared) return 1;
            zeros = std::min<int>({zeros, zeros_of(access.first), zeros_of(last.extent)});
            for (const TileAccess::Axis& axis : access.axes)
                zeros = &axis == &last ? zeros : std::min<int>(zeros, zeros_of(axis.stride));
        }
        return std::min(1U << zeros, 16 / Type(access.type.elem).bytes());
    }

    // Has the access run down the columns of its tensor.
    static void turn(TileAccess& access) {
        std::swap(access.axes.end()[-1], access.axes.end()[-2]);
        std::swap(access.type.rows, access.type.columns);
        access.facts.is_turned = true;
    }

    Value rewrite(const Inst& old) override {
        if (!is_among(old.op, Op::tile_load, Op::tile_store)) return copy(old);
        TileAccess before = TileAccess::of(old);
        TileAccess access = TileAccess::of(old, args_of(old));
        const bool is_large =
            access.type.elements() >= least_aligned_vector || std::min(access.type.rows, access.type.columns) > 1;
        // Beside a product, a branch around a load or a store of it costs nothing, and so an output may have any
        // strides.
        const bool is_output =
            multiplies_ && before.root->op == Op::buffer && stored_.contains(Slot::of(*before.root).parameter);
        const bool is_tested = by_columns_ != nullptr && is_output && is_large;
        const bool assumes = by_columns_ != nullptr && before.facts.is_of_parameter && is_large && !is_output;
        const u16 parameter = assumes ? Slot::of(*before.root).parameter : 0;
        const bool by_columns = assumes && by_columns_->contains(parameter);
        if (by_columns && !access.gathers()) {
            turn(before);
            turn(access);
        }

        TileAccess::Facts& facts = access.facts;
        facts.column_zeros = zeros_of(before.axes.back().coordinate);
        facts.row_zeros = before.axes.size() > 1 ? zeros_of(before.axes.end()[-2].coordinate) : 0;
        facts.lanes = static_cast<u8>(by_columns == facts.is_turned ? lanes_of(before, assumes || is_tested) : 1);
        facts.is_tested = is_tested && facts.lanes > 1;
        if (assumes && facts.lanes > 1) {
            Alignment& alignment = assumed_[parameter];
            alignment = {by_columns, std::max<u32>(alignment.lanes, facts.lanes)};
            access.axes.back().stride = like(access.first, 1);
        }
        const Value made = access.emit(*this);
        if (!facts.is_turned) return made;
        label(made, old.label);
        return transpose(*this, made);
    }

    const std::set<u16>* by_columns_;
    Alignments& assumed_;
    bool multiplies_;
    std::set<u16> stored_;  // parameters
};

class AlignmentConditions : public Rewriter {
public:
    void add(const Parameter& parameter, u16 position, Alignment alignment) {
        const auto field = [&](Source from, std::size_t axis) {
            return argument(Elem::u64, {from, 8, position, static_cast<u16>(axis)});
        };
        const auto holds = [&](Op op, Value value, u64 number) { return apply(op, {value, like(value, number)}); };
        const auto require = [&](Value condition, const auto&... words) {
            emit(Op::when, {}, {condition}, 0, intern(concat(parameter.label(), words..., alignment.lanes)));
        };
        if (!parameter.is_tensor())
            return require(holds(Op::is_multiple_of, field(Source::length, 0), alignment.lanes),
                           " has a length that is a multiple of ");

        const std::size_t dense = parameter.type->count - (alignment.by_columns ? 2 : 1);
        Value all = both(holds(Op::eq, field(Source::stride, dense), 1),
                         holds(Op::is_multiple_of, field(Source::shape, dense), alignment.lanes));
        for (std::size_t axis = 0; axis < parameter.type->count; ++axis) {
            if (axis == dense) continue;
            all = both(all,
                       apply(Op::bit_or,
                             {holds(Op::is_multiple_of, field(Source::stride, axis), alignment.lanes),
                              holds(Op::eq, field(Source::shape, axis), 1)}));
        }
        require(all, " has a stride of 1 on axis ", dense, ", and that extent and the other strides are multiples of ");
    }
};

}  // namespace

std::set<u16> multiplied_tensors(const Function& function, const Kernel& kernel) {
    std::set<u16> tensors;
    for (const Value load : operand_loads(function, kernel)) {
        const TileAccess access = TileAccess::of(*load);
        if (access.facts.is_of_parameter && !access.gathers()) tensors.insert(Slot::of(*access.root).parameter);
    }
    return tensors;
}

Function align_accesses(const Function& function, const std::set<u16>* by_columns, Alignments& assumed) {
    return Aligner(function, by_columns, assumed).run(function);
}

void require_alignments(Kernel& kernel, const Alignments& assumed) {
    std::set<u16> addressed;
    walk(kernel.device.body, [&](const Inst& inst) {
        if (inst.op == Op::address && inst.args[0]->op == Op::buffer)
            addressed.insert(Slot::of(*inst.args[0]).parameter);
    });
    AlignmentConditions conditions;
    for (const auto& [position, alignment] : assumed) {
        if (!addressed.contains(position)) continue;
        Parameter& parameter = kernel.parameters[position];
        parameter.alignment =
            std::max(parameter.alignment, alignment.lanes * Type(parameter.element().sort.elem).bytes());
        conditions.add(parameter, position, alignment);
    }
    kernel.host = conditions.run(kernel.host);
}

}  // namespace cubex::detail::gen::tiling
