// A generator whose kernels are random tile programs, behind the launchers `run` and `oracle`. All their numbers are
// small and whole, so no order of sums changes a result.
#include <cstdio>

#include "driver/compile.hpp"
#include "driver/outputs.hpp"
#include "driver/variants.hpp"
#include "ir/matrices.hpp"
#include "ir/numbers.hpp"
#include "ir/text.hpp"
#include "ir/tiles.hpp"
#include "passes/tiles/lower.hpp"
#include "programs.hpp"

namespace tile_programs {
namespace {

using namespace cubex::detail;
using namespace cubex::detail::gen;

class ProgramMaker : public Builder {
public:
    explicit ProgramMaker(u32 seed)
        : random_(seed), only_multiplies_one_(is_by_columns(seed)), operand_(operand_of(seed)) {
        for (u32& side : sides_)
            side = random_.one_in(6) ? random_.among({5U, 8U, 24U, 48U}) : random_.among({16U, 32U, 32U, 64U, 64U});
        if (seed % 2 == 0) sides_[0] = random_.among({64U, 64U, 128U});
        if (is_small(seed)) sides_ = {16, random_.among({5U, 16U}), 16};
    }

    Function make() {
        emit(Op::grid, {}, {number(grid[0]), number(grid[1])});
        const Term cube = position(0) + position(1) * grid[0];
        for (u32 slot = 0; slot < slots; ++slot) {
            const Type type{Elem::f32, slot == 0 ? sides_[0] : side(), slot == 0 ? sides_[1] : side()};
            const Value value = slot == 0 ? loop_of_products(type) : tile(type, 3);
            const Parameter output = slot == 1   ? wide_results
                                     : slot == 0 ? narrow_results
                                                 : random_.among({wide_results, narrow_results});
            TileAccess access = access_to(output, type, {cube * slots + slot, corner(false), corner(false)});
            if (random_.one_in(4)) {
                const Value reversed = apply(Op::sub, {number(type.rows - 1), index(Along::column, type.rows)});
                access.axes[1].coordinate = apply(Op::add, {reversed, access.axes[1].coordinate});
            }
            access.value = cast(value, access.root->type.elem);
            access.guard = truth(true);
            access.facts.adds = output == wide_results && random_.one_in(3);
            access.emit(*this);
            // What one unit has stored, another may load.
            access.value = nullptr;
            access.facts.adds = false;
            access.type.elem = access.root->type.elem;
            access.axes[1].coordinate = corner(false);
            if (random_.one_in(4)) pool_.push_back(tame(cast(access.emit(*this), Elem::f32)));
        }
        return std::move(function);
    }

private:
    Term number(u32 value) { return {*this, value}; }
    Term position(u64 axis) { return {*this, emit(Op::cube_pos, Elem::u32, {}, axis)}; }
    Value real(double value) { return constant(Elem::f32, encode_float(value, Elem::f32)); }
    u32 side() { return random_.one_in(8) ? 1 : sides_[random_.below(3)]; }
    Value index(Along along, u32 length) {
        return emit(Op::tile_index,
                    along == Along::row ? Type{Elem::u32, 1, length} : Type{Elem::u32, length, 1},
                    {},
                    static_cast<u64>(along));
    }

    // From -3 to 4.
    Value tame(Value value) {
        const Value whole = cast(apply(Op::bit_and, {cast(value, Elem::i32), constant(Elem::i32, 7)}), Elem::f32);
        return apply(Op::sub, {whole, real(3)});
    }

    Term corner(bool moves) {
        if (random_.one_in(8)) return number(random_.among({0U - 3, 0U - 16, 5U}));
        if (moves && turn_ != nullptr && !random_.one_in(4)) return Term(*this, turn_) * 32U;
        return moves && random_.one_in(2) ? position(random_.below(2)) * 16U : number(0);
    }

    TileAccess access_to(Parameter parameter, Type type, const Values& coordinates) {
        constexpr Elem elems[] =
            {Elem::none, Elem::f16, Elem::bf16, Elem::f32, Elem::i8, Elem::u32, Elem::f32, Elem::f16};
        type.elem = elems[parameter];
        TileAccess access{type,
                          emit(Op::buffer,
                               type.elem,
                               {},
                               Slot{Source::address, 8, parameter}.pack(),
                               intern(concat('x', +parameter))),
                          number(0),
                          {}};
        access.facts.is_of_parameter = true;
        for (u16 axis = 0; axis < 3; ++axis)
            access.axes.push_back({coordinates[axis],
                                   argument(Elem::u32, {Source::shape, 4, parameter, axis}),
                                   argument(Elem::u32, {Source::stride, 4, parameter, axis})});
        return access;
    }

    Value load_from(Parameter input, Type type) {
        Values coordinates{position(1) % 2U, corner(true), corner(true)};
        if (random_.one_in(2)) coordinates[0] = number(0);
        if (random_.one_in(7) && !only_multiplies_one_) {
            const Type shape{Elem::u32, type.rows, random_.one_in(4) ? type.columns : 1};
            coordinates[random_.below(3)] = access_to(indices, shape, {number(0), corner(true), number(0)}).emit(*this);
        }
        if (random_.one_in(6) && !only_multiplies_one_ && !is_tile(coordinates[1])) {
            const Value rows = apply(Op::add, {index(Along::column, type.rows), coordinates[1]});
            coordinates[1] = apply(Op::div, {rows, position(0) + 1U});
        }
        return access_to(input, type, coordinates).emit(*this);
    }

    Value operand(u32 rows, u32 columns, int depth) {
        const Value loaded = random_.one_in(3) ? transpose(*this, load_from(operand_, {Elem::f32, columns, rows}))
                                               : load_from(operand_, {Elem::f32, rows, columns});
        return depth > 0 && !only_multiplies_one_ && random_.one_in(4)
                   ? cast(tile({Elem::f32, rows, columns}, depth - 1), loaded->type.elem)
                   : loaded;
    }

    Value dot(Value a, Value b) {
        const bool in_tf32 = a->type.elem == Elem::f32 && random_.one_in(2);
        return emit(Op::tile_dot,
                    {dot_result(a->type.elem), a->type.rows, b->type.columns},
                    {a, b},
                    in_tf32 ? dot_in_tf32 : 0);
    }

    Value product(Type type, int depth) {
        const u32 inner = sides_[random_.below(3)];
        const Value a = operand(type.rows, inner, depth);
        return dot(a, operand(inner, type.columns, depth));
    }

    template <class Body> void scope(Block& region, const Body& body) {
        const Override own(pool_, pool_);
        inside(region, body);
    }

    template <class Body> void repeat(const Body& body) {
        const Term count = random_.one_in(2) ? number(1 + random_.below(7)) : position(random_.below(2)) * 3U;
        Inst* loop = emit(Op::for_, Elem::u32, {count});
        const Override within(turn_, loop);
        scope(loop->regions[0], body);
    }

    // As in a matmul, or in attention.
    Value loop_of_products(Type type) {
        const Value kept = operand(type.rows, sides_[2], 0);
        const Elem sum = dot_result(kept->type.elem);
        const Value sums = variable(constant({sum, type.rows, type.columns}, 0));
        repeat([&] {
            Value before = nullptr;
            Value added = nullptr;
            if (random_.one_in(2) && !only_multiplies_one_) {
                const u32 inner = sides_[random_.below(3)];
                const Value scores = mask(tame(dot(kept, operand(sides_[2], inner, 0))));
                const Value weights =
                    cast(tame(apply(Op::add, {scores, join(Op::tile_reduce, Along::row, scores)})), kept->type.elem);
                before = random_.one_in(2) ? load(sums) : apply(Op::neg, {load(sums)});
                added = dot(weights, operand(inner, type.columns, 0));
            } else {
                before = load(sums);
                added = product(type, 1);
            }
            store(sums, apply(Op::add, {before, added}));
        });
        return tame(load(sums));
    }

    Value mask(Value value) {
        const Value row = apply(Op::add, {index(Along::column, value->type.rows), corner(true) + random_.below(100)});
        const Value column = apply(Op::add, {index(Along::row, value->type.columns), corner(true)});
        const Value holds = apply(random_.among({Op::lt, Op::le, Op::gt, Op::ge}), {column, row});
        return apply(Op::select, random_.one_in(2) ? Values{holds, value, real(1)} : Values{holds, real(-2), value});
    }

    Value join(Op op, Along along, Value value) {
        Type type = value->type;
        if (op == Op::tile_reduce) (along == Along::row ? type.columns : type.rows) = 1;
        return tame(emit(op, type, {value}, Join{along, random_.among({Op::add, Op::add, Op::max, Op::min})}.pack()));
    }

    Value through_shared(Value value) {
        const Type type = value->type;
        TileAccess access{
            type,
            emit(Op::shared, type.elem, {number(type.elements())}, 16),
            number(0),
            {{number(0), number(type.rows), number(type.columns)}, {number(0), number(type.columns), number(1)}},
            value,
            truth(true)};
        access.emit(*this);
        access.value = nullptr;
        access.axes[random_.below(2)].coordinate = corner(false);
        return access.emit(*this);
    }

    Value moved(Type type, int depth) {
        const bool beside = random_.one_in(2);
        Type part = type;
        u32& length = beside ? part.columns : part.rows;
        if (random_.one_in(2) && length > 1) {
            const u32 whole = std::exchange(length, random_.one_in(4) ? 1 + random_.below(length - 1) : length / 2);
            const Value first = tile(part, depth);
            length = whole - length;
            return emit(Op::tile_stack,
                        type,
                        {first, tile(part, depth)},
                        static_cast<u64>(beside ? Along::row : Along::column));
        }
        const u32 own = std::exchange(length, length <= 32 ? 2 * length : length);
        const Value whole = tile(part, depth);
        const Term first = random_.one_in(2) ? number(own) : corner(true);
        return emit(Op::tile_slice, type, {whole, beside ? number(0) : first, beside ? first : number(0)});
    }

    Value changed(Type type, int depth) {
        const Value place = variable(tile(type, depth));
        const auto change = [&] { store(place, tame(apply(Op::add, {load(place), tile(type, depth)}))); };
        if (random_.one_in(2)) {
            repeat(change);
        } else {
            const Value item =
                emit(Op::tile_item, Elem::f32, {join(Op::tile_reduce, Along::row, tile({Elem::f32, 1, side()}, 0))});
            scope(emit(Op::if_, {}, {apply(Op::lt, {item, real(1)})})->regions[0], change);
        }
        return load(place);
    }

    Value fresh(Type type, int depth) {
        switch (depth < 0 ? 0 : random_.below(12)) {
            case 0: return cast(load_from(random_.among({halves, brains, floats, bytes}), type), Elem::f32);
            case 1: return transpose(*this, tile({type.elem, type.columns, type.rows}, depth));
            case 2: return mask(tile(type, depth));
            case 3: return only_multiplies_one_ ? tile(type, depth) : tame(product(type, depth));
            case 4: return join(Op::tile_scan, random_.among({Along::row, Along::column}), tile(type, depth));
            case 5:
            case 6: return moved(type, depth);
            case 7: return changed(type, depth);
            case 8: return type.elements() <= 2048 ? through_shared(tile(type, depth)) : tile(type, depth);
            default: {
                const Value first = tile(type, depth);
                const Value other =
                    random_.one_in(2)
                        ? tile(type, depth)
                        : join(Op::tile_reduce, random_.among({Along::row, Along::column}), tile(type, depth));
                return tame(apply(random_.among({Op::add, Op::mul, Op::max}), {first, other}));
            }
        }
    }

    Value tile(Type type, int depth) {
        const auto known = std::ranges::find(pool_.rbegin(), pool_.rend(), type, &Inst::type);
        if (known != pool_.rend() && random_.one_in(3)) return *known;
        return pool_.emplace_back(fresh(type, depth - 1));
    }

    differential::Random random_;
    bool only_multiplies_one_;
    std::array<u32, 3> sides_{};
    Parameter operand_;
    Value turn_ = nullptr;
    Values pool_;
};

template <class T, Access access = Access::read> gen::Parameter tensor(Parameter position) {
    return {concat('x', +position), &type_info<Memory<T, Layout::tensor, 3, access>>, false, 0, 0, sizeof(T)};
}

Kernel random_kernel(u32 seed) {
    Kernel kernel;
    kernel.name = concat("run_", seed);
    kernel.parameters = {{"seed", &type_info<u32>},
                         tensor<f16>(halves),
                         tensor<bf16>(brains),
                         tensor<f32>(floats),
                         tensor<i8>(bytes),
                         tensor<u32>(indices),
                         tensor<f32, Access::write>(wide_results),
                         tensor<f16, Access::write>(narrow_results)};
    kernel.geometry = Geometry::cubes;
    kernel.axes = 2;
    differential::Random random(~u64{seed});
    Schedule& schedule = kernel.tiling.emplace().schedule;
    schedule = {random.among({0, 0, 0, 128, 256, seed % 2 == 0 ? 64 : 96}),
                random.among({0, 0, 1, 2, 3}),
                random.among({0, 2}),
                0,
                random.among({0, 2})};
    if (random.one_in(3)) schedule.persistent = random.one_in(2);
    schedule.hopper = !random.one_in(4);
    if (random.one_in(8)) schedule.tensor_cores = false;
    // A program is launched in one way only, so the forms for the others are not worth compiling.
    schedule.forms = !is_aligned(seed) ? Forms::general : is_by_columns(seed) ? Forms::tn : Forms::nn;
    if (has_ragged_results(seed)) schedule.forms = schedule.forms | Forms::ragged | Forms::general;
    kernel.device = ProgramMaker(seed).make();

    Builder host;
    host.emit(Op::when,
              {},
              {host.apply(Op::eq, {host.argument(Elem::u32, {Source::value, 4, seed_parameter}), Term(host, seed)})},
              0,
              "it has the seed");
    for (u64 axis = 0; axis < 2; ++axis) host.emit(Op::extent, {}, {host.constant(Elem::u64, grid[axis])}, axis);
    kernel.host = std::move(host.function);
    return kernel;
}

}  // namespace
}  // namespace tile_programs

int main(int argc, char** argv) try {
    using namespace tile_programs;
    const Options options = parse_options({argv + 1, argv + argc});
    std::vector<Kernel> kernels;
    std::vector<Kernel> oracles;
    for (u32 seed = 0; seed < count; ++seed) {
        kernels.push_back(random_kernel(seed));
        // This copy runs whichever target the simulator has.
        Kernel& oracle = oracles.emplace_back(tiling::Lowerer(kernels.back(), nullptr).oracle());
        oracle.flags = 0;
        oracle.name = concat("oracle_", seed);
    }
    KernelSet set{options.name, {}, {}};
    set.launchers.push_back(make_launcher("run", std::move(kernels), options));
    set.launchers.push_back(make_launcher("oracle", std::move(oracles), options));
    compile_images(set, options);
    write_outputs(set, {}, options);
} catch (const std::exception& error) {
    std::fprintf(stderr, "cubex: %s\n", error.what());
    return 1;
}
