#include "passes/tiles/feeds.hpp"

#include "passes/tiles/pass.hpp"
#include "passes/tiles/registers/layout.hpp"

namespace cubex::detail::gen::tiling {
namespace {

class FeedFinder {
public:
    FeedFinder(const Function& function, const Form& form, bool may_gather)
        : tainted_(on_consumers(function, form.kernel)),
          loads_(operand_loads(function, form.kernel)),
          may_gather_(may_gather) {
        survey(function.body, false);
    }

    std::vector<Feed> feeds;

private:
    [[nodiscard]] bool suits(const Inst& load) const {
        if (!loads_.contains(&load)) return false;
        const TileAccess access = TileAccess::of(load);
        const bool is_gathered = may_gather_ && access.gathers() && moves_in_lines(load) &&
                                 blocked_layout(load.type, access.facts.lanes, group_units).units() == group_units;
        return (is_mappable(access) || is_gathered) && load.type.rows % 8 == 0 &&
               (load.type.rows <= max_box_side || load.type.rows % max_box_side == 0) &&
               suits_swizzle(load.type.columns * Type(load.type.elem).bytes()) && !tainted_.of_flow_at(load) &&
               std::ranges::none_of(load.args, [&](Value arg) { return tainted_.of(arg); });
    }

    void survey(const Block& block, bool is_in_loop) {
        for (auto at = block.begin(); at != block.end();) {
            const auto end = std::find_if_not(at, block.end(), [&](const Inst* inst) { return suits(*inst); });
            if (end == at) {
                const bool repeats = is_loop((*at)->op) && (*at)->number != takes_positions;
                for (const Block& region : (*at++)->regions) survey(region, is_in_loop || repeats);
                continue;
            }
            const Values loads(std::exchange(at, end), end);
            const auto last = std::find_if(block.rbegin(), block.rend(), [&](const Inst* inst) {
                return std::ranges::any_of(loads, [&](Value load) { return uses(*inst, load); });
            });
            if (!jumps_out(Block(end, last.base()))) feeds.push_back({loads, *last, is_in_loop});
        }
    }

    Dependence tainted_;
    std::set<Value> loads_;
    bool may_gather_;
};

}  // namespace

Dependence on_consumers(const Function& function, const Kernel& kernel) {
    return {function, [&](const Inst& inst) {
                const bool may_change = inst.op == Op::load && root_of(inst.args[0])->op == Op::buffer &&
                                        !kernel.is_input(*root_of(inst.args[0]));
                const bool is_of_indices = is_among(inst.op, Op::tile_index, Op::tile_map, Op::tile_transpose);
                return (is_of_tiles(inst) && !is_of_indices) || may_change || is_atomic(inst.op) ||
                       is_among(inst.op, Op::shared, Op::unit_pos);
            }};
}

std::vector<Feed> find_feeds(const Function& function, const Form& form) {
    const std::vector<Feed> all = FeedFinder(function, form, true).feeds;
    const bool is_worth_it = std::ranges::any_of(all, [](const Feed& one) { return one.is_in_loop && one.gathers(); });
    return is_worth_it ? all : FeedFinder(function, form, false).feeds;
}

}  // namespace cubex::detail::gen::tiling
