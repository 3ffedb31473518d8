// The running order of the passes on tiles, and the search for a form that fits.
#include "passes/tiles/lower.hpp"

#include <algorithm>

#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "passes/lower/remove_jumps.hpp"
#include "passes/passes.hpp"
#include "passes/pipeline.hpp"
#include "passes/tiles/pass.hpp"
#include "passes/tiles/passes.hpp"

namespace cubex::detail::gen::tiling {
namespace {

bool is_division_of_integers(const Inst& inst) {
    return is_among(inst.op, Op::div, Op::rem) && is_int(inst.type.elem) && !inst.args[1]->is_constant();
}

// With more, the forms for every order of their axes would be too many.
constexpr std::size_t most_turned_tensors = 2;
constexpr u32 least_depth = 8;

Function remove_exits(const Function& function) {
    return remove_jumps(function, [](const Inst* target) { return target == nullptr || target->op == Op::call; });
}

// The engines that the products would have, were there a warpgroup of units.
std::vector<std::pair<Type, Engine>> sums_of(const Function& function, Form form) {
    form.units = group_units;
    const Function fused = fuse_dots(function, form);
    std::map<u32, std::pair<Type, Engine>> by_variable;
    walk(fused.body, [&](const Inst& inst) {
        if (inst.op == Op::tile_accumulate)
            by_variable[inst.args[0]->id] = {inst.args[0]->type, Product::of(inst).engine};
    });
    std::vector<std::pair<Type, Engine>> sums;
    sums.reserve(by_variable.size());
    for (const auto& [id, one] : by_variable) sums.push_back(one);
    return sums;
}

u32 usual_units(const Function& function, const Form& form) {
    u32 largest = 1;
    walk(function.body, [&](const Inst& inst) { largest = std::max(largest, inst.type.elements()); });
    const auto enough = [](u32 elements, u32 each) { return std::bit_ceil((elements + each - 1) / each); };
    const u32 least = std::min(std::max(enough(largest, 128), warp_units), form.machine.max_units);
    u32 wanted = std::max(std::min(enough(largest, 16), 256U), std::min(enough(largest, 32), 1024U));
    const std::vector<std::pair<Type, Engine>> sums = sums_of(function, form);
    if (!sums.empty()) wanted = group_units;
    for (const auto& [type, engine] : sums) {
        const u32 strips = type.rows / (group_planes * fragment_side);
        if (engine == Engine::warpgroups) return std::max(least, group_units * (strips <= 3 ? strips : 2));
        wanted = std::max(
            wanted,
            std::min(enough(type.elements() * static_cast<u32>(sums.size()), engine == Engine::scalars ? 64 : 128),
                     256U));
    }
    return std::clamp(wanted, least, form.machine.max_units);
}

u32 least_units(const Function& function, const Form& form) {
    if (form.machine.most_sums == 0) return 0;
    u32 sums = 0;
    for (const auto& [type, engine] : sums_of(function, form)) sums += type.elements();
    // An operand on its way to shared memory takes half the registers.
    walk(function.body, [&](const Inst& inst) { sums = std::max(sums, inst.type.elements() / 2); });
    return std::min(std::bit_ceil((sums + form.machine.most_sums - 1) / form.machine.most_sums),
                    form.machine.max_units);
}

// The bytes of shared memory that it takes.
u32 shared_bytes_of(const Function& function, const Kernel& kernel) {
    u32 bytes = 0;
    Target roomy{};
    roomy.max_shared_bytes = ~0U;
    place_shared(inline_calls(function), kernel, roomy, bytes);
    return bytes;
}

[[noreturn]] void refuse_shared(const Function& function, u32 bytes, u32 room) {
    std::map<std::string, u64> taken;
    Value largest = nullptr;
    const auto size = [](Value array) { return array->args[0]->number * array->type.bytes(); };
    walk(function.body, [&](const Inst& inst) {
        if (inst.op != Op::shared) return;
        u64& most = taken[inst.label != nullptr ? inst.label : "another"];
        most = std::max(most, size(&inst));
        if (largest == nullptr || size(&inst) > size(largest)) largest = &inst;
    });
    throw Unsupported(
        concat("its tiles need ",
               bytes,
               " bytes of shared memory, and there are ",
               room,
               ": ",
               join(taken, ", ", [](const auto& one) { return concat(one.first, " takes ", one.second); })),
        largest->source);
}

// Lowers one kernel for one machine and one alignment of its tensors.
class FormMaker {
public:
    FormMaker(const Kernel& kernel, const Machine& machine, std::FILE* trace)
        : kernel_(kernel), form_{kernel_, machine}, trace_(trace) {}

    // Nothing if it was to be for aligned tensors, and none gains by that.
    std::optional<Kernel> make(const std::set<u16>* by_columns, bool maps_stores) {
        Run run(kernel_.device, trace_);
        Alignments assumed;
        CUBEX_PASS(align_accesses, by_columns, assumed);
        if (by_columns != nullptr && assumed.empty() && form_.schedule().has(Forms::general)) return {};
        CUBEX_PASS(skip_masks);
        const auto asked = static_cast<u32>(form_.schedule().units);
        form_.units = form_.tiling().has_units ? kernel_.units()
                      : asked != 0             ? asked
                                               : usual_units(run.function(), form_);
        if (!form_.tiling().has_units) form_.units = std::max(form_.units, least_units(run.function(), form_));
        CUBEX_PASS(fuse_dots, form_);
        form_.is_specialised = has_work_for_producer(run.function(), form_);
        form_.maps_stores = maps_stores && form_.is_specialised;
        // Only the last form need take a grid of any size.
        const CubeOrder order = by_columns != nullptr ? choose_order(run.function(), form_) : CubeOrder{};
        form_.cluster = order.cluster;
        CUBEX_PASS(order_cubes, kernel_, order);
        tidy(run);
        set_launch(order);
        Function lowered = fit(run.function());
        kernel_.device = std::move(lowered);
        require_alignments(kernel_, assumed);
        require_mappable_tensors(kernel_);
        kernel_.tiling.reset();
        return std::move(kernel_);
    }

private:
    void set_launch(CubeOrder order) {
        if (!order.is_plain()) {
            kernel_.host = order_launch(kernel_.host, kernel_, order);
            kernel_.axes = 1;
            kernel_.cluster = order.cluster;
        }
        if (!form_.tiling().has_units) kernel_.cube = {form_.units + (form_.is_specialised ? group_units : 0), 1, 1};
        if (form_.machine.has_planes) kernel_.plane = warp_units;
        if (form_.schedule().resident != 0) kernel_.resident = static_cast<u32>(form_.schedule().resident);
        kernel_.flags |= form_.machine.flags;
        form_.report.push_back(concat("cube: ",
                                      kernel_.units(),
                                      " units",
                                      order.persistent != 0 ? ", persistent" : "",
                                      order.cluster > 1 ? concat(", in clusters of ", order.cluster) : "",
                                      order.band != 0 ? concat(", in bands of ", order.band) : ""));
    }

    // From the quickest to the smallest.
    [[nodiscard]] std::vector<Form> choices(const Function& function) const {
        std::vector<Form> all;
        Form form = form_;
        const auto asked = static_cast<u32>(form.schedule().stages);
        // What is transposed passes through registers anyway.
        const bool turns = contains(function.body, [&](const Inst& inst) {
            return inst.op == Op::tile_accumulate && Product::of(inst).engine == Engine::scalars &&
                   (must_turn(inst, 0, form) || must_turn(inst, 1, form));
        });
        const bool is_asynchronous = form.is_specialised || (form.machine.has_async_copies && !turns);
        for (form.stages = !is_asynchronous      ? 1
                           : asked != 0          ? asked
                           : form.is_specialised ? 6
                                                 : 3;
             form.stages > 1;
             --form.stages)
            all.push_back(form);
        all.push_back(form);
        form.keeps_apart = false;
        all.push_back(form);
        form.is_frugal = true;
        all.push_back(form);
        u32 deepest = 0;
        walk(function.body, [&](const Inst& inst) {
            deepest = inst.op == Op::tile_accumulate ? std::max(deepest, depth_of(inst)) : deepest;
        });
        for (form.depth = std::bit_ceil(deepest) / 2; form.depth >= least_depth; form.depth /= 2) all.push_back(form);
        return all;
    }

    // Cubes that are small share a core, and so its shared memory.
    [[nodiscard]] u32 room_for(const Form& form) const {
        const Machine& machine = form.machine;
        if (form.stages == 1) return machine.shared_bytes;
        const u32 sharing = kernel_.resident != 0                                           ? kernel_.resident
                            : form.schedule().stages == 0 && kernel_.units() <= group_units ? 2
                                                                                            : 1;
        const u32 share = (machine.shared_bytes - (sharing - 1) * 1024) / sharing;
        return form.schedule().stages != 0
                   ? share
                   : std::min(form.stages == 2 && kernel_.resident == 0 ? ~0U : share, machine.usual_shared_bytes);
    }

    Function fit(const Function& function) {
        std::vector<Form> all = choices(function);
        for (Form& form : all) {
            Run run(function, trace_);
            if (form.depth != 0) {
                CUBEX_PASS(split_depth, form);
                tidy(run);
            }
            if (form.is_specialised) CUBEX_PASS(specialise_warps, form);
            if (form.stages > 1 && form.machine.has_async_copies) CUBEX_PASS(pipeline_loads, form);
            CUBEX_PASS(stage_operands, form);
            CUBEX_PASS(prefetch_loads, form);
            if (form.is_specialised) CUBEX_PASS(delay_products, form);
            CUBEX_PASS(place_waits, form);
            CUBEX_PASS(remove_dead_code, true);
            u32 bytes = shared_bytes_of(run.function(), kernel_);
            if (bytes <= room_for(form)) {
                CUBEX_PASS(distribute, form);
                // Indices are worked out where they are used, and a device's compiler leaves a division where it
                // stands.
                CUBEX_PASS(hoist_invariants, is_division_of_integers);
                tidy(run);
                bytes = shared_bytes_of(run.function(), kernel_);
            }
            if (bytes <= room_for(form)) {
                kernel_.form = {.is_checked = !form.machine.hides_layout || form.machine.tests_layout,
                                .report = form.report};
                return run.finish();
            }
            if (&form == &all.back()) refuse_shared(run.function(), bytes, room_for(form));
        }
        throw InternalError("a kernel of tiles has no choice of form");
    }

    Kernel kernel_;
    Form form_;
    std::FILE* trace_;
};

// What of a machine this kernel may use.
Machine restricted(Machine machine, const Kernel& kernel) {
    const Tiling& tiling = kernel.tiling.value();
    const bool has_other_planes =
        (kernel.plane != 0 && kernel.plane != warp_units) || (tiling.has_units && kernel.units() % warp_units != 0);
    if (has_other_planes) machine.has_planes = false;
    if (has_other_planes || !tiling.schedule.tensor_cores.value_or(true))
        machine.operands = machine.register_operands = 0;
    if (has_other_planes || !tiling.schedule.hopper) machine.has_warpgroups = false;
    if (tiling.has_units) machine.is_serial = false;
    return machine;
}

}  // namespace

Lowerer::Lowerer(Kernel kernel, std::FILE* trace) : kernel_(std::move(kernel)), trace_(trace) {
    Run run(kernel_.device, trace);
    CUBEX_PASS(remove_exits);
    check_tiles(run.function(), kernel_);
    unroll_and_simplify(run);
    CUBEX_PASS(order_accesses, kernel_);
    kernel_.device = run.finish();
}

Kernel Lowerer::serial_form(const Machine& machine, bool fuses) const {
    Kernel made = kernel_;
    if (!made.tiling.value().has_units) made.cube = {1, 1, 1};
    Run run(kernel_.device, trace_);
    CUBEX_PASS(fuse_dots, Form{made, machine});
    CUBEX_PASS(make_arrays, made, fuses);
    tidy(run);
    made.device = run.finish();
    made.name += '_' + machine.name;
    made.flags |= machine.flags;
    made.form = {.is_serial = made.units() == 1,
                 .report = {"cube: one thread, which loops over whole tiles in arrays"}};
    made.tiling.reset();
    return made;
}

Kernel Lowerer::oracle() const { return serial_form({.name = "whole", .flags = export_for_none}, false); }

std::vector<Kernel> Lowerer::forms_for(const Machine& machine) const {
    if (machine.is_serial) return {serial_form(machine, true)};
    std::vector<Kernel> made;
    const Schedule& schedule = kernel_.tiling.value().schedule;
    // Gives whether it made a form that stores by a tensor map.
    const auto add = [&](const std::set<u16>* by_columns, bool maps_stores, const std::string& suffix) {
        std::optional<Kernel> form = FormMaker(kernel_, machine, trace_).make(by_columns, maps_stores);
        if (!form) return false;
        form->name += concat('_', machine.name, suffix);
        return contains(made.emplace_back(std::move(*form)).device.body, Op::store_tile_async);
    };
    std::set<u16> tensors = multiplied_tensors(kernel_.device, kernel_);
    if (tensors.size() > most_turned_tensors) tensors.clear();
    for (u32 turned = 0; turned < 1U << tensors.size(); ++turned) {
        if (!schedule.has(static_cast<Forms>(1U << turned))) continue;
        std::set<u16> by_columns;
        std::string letters;
        for (const u16 tensor : tensors) {
            const bool is_turned = (turned >> letters.size() & 1) != 0;
            if (is_turned) by_columns.insert(tensor);
            letters += is_turned ? 't' : 'n';
        }
        const std::string suffix = letters.empty() ? "_aligned" : '_' + letters;
        if (add(&by_columns, true, suffix) && schedule.has(Forms::ragged)) add(&by_columns, false, suffix + "_ragged");
    }
    if (schedule.has(Forms::general)) add(nullptr, false, "");
    if (made.empty())
        throw UserError("its schedule asks only for forms with a column-major tensor that it does not have");
    return made;
}

std::vector<Kernel> Lowerer::forms(const std::vector<Machine>& machines) const {
    std::vector<Kernel> all;
    for (const Machine& given : machines) {
        Machine machine = restricted(given, kernel_);
        const auto sums = sums_of(kernel_.device, {kernel_, machine, group_units});
        if (std::ranges::all_of(sums, [](const auto& one) { return one.second == Engine::scalars; })) {
            // A device that may lack it is asked only for what helps.
            if (machine.is_optional || kernel_.tiling.value().schedule.tensor_cores.value_or(false)) continue;
            // With padded rows, each offset is a constant of its instruction.
            machine.has_swizzles = false;
        }
        try {
            for (Kernel& form : forms_for(machine)) all.push_back(std::move(form));
            if (!machine.is_optional) break;
        } catch (const Unsupported&) {
            if (&given == &machines.back() && all.empty()) throw;
        }
    }
    if (all.empty()) throw Unsupported("its schedule asks for tensor cores, and there are none for its products");
    return all;
}

}  // namespace cubex::detail::gen::tiling
