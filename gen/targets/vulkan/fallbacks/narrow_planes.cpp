// A device with small matrices has few registers for a plane, and means them for narrow planes: Intel's are of 8 or 16
// units. So several of the device's planes stand for one of 32, and each holds a share of every fragment.
#include "ir/matrices.hpp"
#include "passes/analyse/uniformity.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

// No matrix is small enough for planes of fewer units.
constexpr u32 narrowest = 8;

bool stays_near(const Inst& shuffle) {
    return static_cast<Op>(shuffle.number) == Op::plane_shuffle_xor && shuffle.args[1]->is_constant() &&
           shuffle.args[1]->number < narrowest;
}

bool crosses_planes(const Inst& inst) { return inst.op == Op::native_shuffle && !stays_near(inst); }

class PlaneNarrower : public Rewriter {
public:
    PlaneNarrower(const Function& old, const Kernel& kernel, u32& shared_bytes)
        : size_(*this, emit(Op::plane_dim, Elem::u32)), unit_(size_) {
        unit_ = Term(*this, emit(Op::plane_pos, Elem::u32)) * size_;
        unit_ = unit_ + Term(*this, emit(Op::unit_pos_plane, Elem::u32));
        if (contains(old.body, crosses_planes))
            words_ = emit(Op::shared,
                          Elem::u32,
                          {Term(*this, kernel.units())},
                          std::exchange(shared_bytes, shared_bytes + 4 * kernel.units()));
    }

private:
    template <class Narrow> Value by_size(const Inst& old, const Narrow& narrow) {
        const Value result = old.op == Op::sync_plane ? nullptr : emit(Op::var, old.type);
        const auto keep = [&](Value value) { result != nullptr ? store(result, value) : void(); };
        Inst* branch = if_(apply(Op::eq, {size_, Term(*this, warp_units)}), [&] { keep(copy(old)); });
        inside(branch->regions[1], [&] { keep(narrow()); });
        return result != nullptr ? load(result) : nullptr;
    }

    // Its caller drops what comes from past the plane's edge.
    Value exchange(const Inst& old) {
        const Term lane = unit_ % warp_units;
        const Term by(*this, get(old.args[1]));
        const auto op = static_cast<Op>(old.number);
        const Term from = op == Op::plane_shuffle_xor    ? lane ^ by
                          : op == Op::plane_shuffle_up   ? lane - by
                          : op == Op::plane_shuffle_down ? lane + by
                                                         : by;
        emit(Op::sync_cube, {}, {}, orders_only_shared);
        store(address(Elem::u32, words_, unit_, {4}), get(old.args[0]));
        emit(Op::sync_cube, {}, {}, orders_only_shared);
        const Term first = unit_ - lane;
        return load(address(Elem::u32, words_, first + from % warp_units, {4}));
    }

    Value rewrite(const Inst& old) override {
        if (old.op == Op::plane_pos) return unit_ / warp_units;
        if (old.op == Op::unit_pos_plane) return unit_ % warp_units;
        if (old.op == Op::sync_plane) return by_size(old, [&] { return emit(Op::sync_cube, {}, {}, old.number); });
        return crosses_planes(old) ? by_size(old, [&] { return exchange(old); }) : copy(old);
    }

    Term size_;  // of the device's planes
    Term unit_;
    Value words_ = nullptr;
};

}  // namespace

bool can_narrow_planes(const Function& function, const Kernel& kernel, const Target& target) {
    const Uniformity uniformity(function, kernel, target);
    return kernel.plane == warp_units && !kernel.sizes_shared && kernel.units() % warp_units == 0 &&
           !contains(function.body, [&](const Inst& inst) {
               if (inst.op == Op::native_shuffle || inst.op == Op::sync_plane)
                   return uniformity.flow_at(inst).varies != Varies::by_cube;
               return info(inst.op).effect == Effect::together && !is_of_matrices(inst.op);
           });
}

Function narrow_planes(const Function& function, const Kernel& kernel, u32& shared_bytes) {
    return PlaneNarrower(function, kernel, shared_bytes).run(function);
}

}  // namespace cubex::detail::gen::vulkan
