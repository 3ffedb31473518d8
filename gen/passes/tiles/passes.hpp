// The passes on tiles, in their running order. lower.cpp runs them. None takes a function with calls or terminate_.
#pragma once
#include <set>

#include "passes/tiles/form.hpp"

namespace cubex::detail::gen::tiling {

// Throws UserError for a tile that not every unit is known to agree on, or for speaking of units in a kernel that
// leaves their number open.
void check_tiles(const Function& function, const Kernel& kernel);

// Adds the barriers by which a cube's accesses keep their order, whichever units make them. Where the kernel has no
// units, it leaves each scalar effect to the first.
Function order_accesses(const Function& function, const Kernel& kernel);

// Leaves no tile: each is an array of the first unit, which loops over it. With `fuses` it makes as few as it can.
Function make_arrays(const Function& function, const Kernel& kernel, bool fuses);

// The tensors whose tiles are multiplied.
std::set<u16> multiplied_tensors(const Function& function, const Kernel& kernel);

// Gives each access its facts. Unless `by_columns` is null it takes parameters to be aligned wherever that helps, with
// the stride of 1 on their last axis but for those, and adds that to `assumed`.
Function align_accesses(const Function& function, const std::set<u16>* by_columns, Alignments& assumed);

// Makes a lowered kernel a variant for the calls that are so aligned. It asks nothing of what only tensor maps reach.
void require_alignments(Kernel& kernel, const Alignments& assumed);

// Branches around each select by comparisons of indices, where the scalars show that it would change nothing.
Function skip_masks(const Function& function);

// Leaves no tile_dot: each accumulates in a variable, by the best engine that takes it. An operand has a type that its
// engine takes, and a load of one stands just before its first use.
Function fuse_dots(const Function& function, const Form& form);

// The order in which cubes take the positions of a grid.
struct CubeOrder {
    u32 band = 0;
    u32 cluster = 1;
    u32 persistent = 0;  // cubes for each core, or 0 if each takes one position

    [[nodiscard]] bool is_plain() const { return band == 0 && cluster == 1 && persistent == 0; }
};
CubeOrder choose_order(const Function& function, const Form& form);

// Leaves no grid. Unless the order is plain, the launch has one axis, and loads are marked for multicast.
Function order_cubes(const Function& function, const Kernel& kernel, CubeOrder order);
Function order_launch(const Function& host, const Kernel& kernel, CubeOrder order);

// Splits each product that is deeper than the form allows, and the loads of its operands with it.
Function split_depth(const Function& function, const Form& form);

// Whether a warpgroup that did nothing but load would have a product by warpgroups to feed.
bool has_work_for_producer(const Function& function, const Form& form);

// For each unit, once warps are specialised.
struct Registers {
    u32 of_producer;
    u32 of_consumer;
};
Registers registers_of(const Form& form);

// Gives the loads that tensor maps can make to one more warpgroup, which fills a ring of stages for each. It also
// takes gathers of rows whose coordinates come from scalars and indices.
Function specialise_warps(const Function& function, Form& form);

// Has each loop copy the operands of its later turns into stages of shared memory.
Function pipeline_loads(const Function& function, Form& form);

// Leaves each operand of a product a view, or a variable that holds an operand.
Function stage_operands(const Function& function, const Form& form);

// Needs staged operands. Has each loop load the operands of its next product before it works out one.
Function prefetch_loads(const Function& function, Form& form);

// Needs staged operands. Where a loop's last product waits for element-wise work on its first, it starts that one
// after the first of the next turn instead, so that both run beside such work. Warpgroups take turns to start theirs.
Function delay_products(const Function& function, Form& form);

// Waits for each product by warpgroups as late as it can. Leaves no take_stage and no release_stage.
Function place_waits(const Function& function, const Form& form);

// Leaves no tile: each unit has its own elements in registers. Throws Unsupported for a tile that is too large.
Function distribute(const Function& function, Form& form);

}  // namespace cubex::detail::gen::tiling
