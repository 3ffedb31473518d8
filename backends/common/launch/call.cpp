#include "common/launch/call.hpp"

#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/launch/dispatch.hpp"
#include "common/memory/overlap.hpp"

namespace cubex::detail {
namespace {

[[noreturn]] void refuse(const Stream& stream, const char* launcher, ErrorCode code, std::initializer_list<Piece> why) {
    fail(code,
         {"cannot launch ", launcher, " on ", Internals::state(stream).device.adapter.label(), ": ", concat(why)});
}

[[noreturn]] void refuse(const Call& call, ErrorCode code, std::initializer_list<Piece> why) {
    refuse(call.stream, call.launcher.name, code, why);
}

void check_overlap(const Call& call, const Variant& variant) {
    for (std::size_t out = 0; out < call.arguments.size(); ++out) {
        if (variant.parameters[out].kind != Parameter::Kind::out) continue;
        if (const Argument& output = call.arguments[out];
            !variant.parameters[out].may_repeat && overlaps_itself(output)) {
            refuse(call,
                   ErrorCode::invalid_argument,
                   {"the output ",
                    variant.parameters[out].name,
                    " has the shape ",
                    show_list(std::span(output.shape, output.rank)),
                    " and the strides ",
                    show_list(std::span(output.strides, output.rank)),
                    ", so its elements overlap, and the kernel does not only update it atomically"});
        }
        for (std::size_t other = 0; other < call.arguments.size(); ++other) {
            if (other == out || !overlap(call.arguments[out], call.arguments[other])) continue;
            const bool in_place = variant.parameters[other].kind == Parameter::Kind::in_place;
            if (in_place && same_elements(call.arguments[out], call.arguments[other])) continue;
            refuse(call,
                   ErrorCode::invalid_argument,
                   {overlap_message(variant.parameters[out].name, variant.parameters[other].name, in_place)});
        }
    }
    if (!variant.has_lists) return;
    if (const std::string words = overlap_in_lists(variant, call.arguments); !words.empty())
        refuse(call, ErrorCode::invalid_argument, {words});
}

Sizes dim_of(const Call& call, const Variant& variant) {
    return variant.cube[0] != 0 ? Sizes{variant.cube[0], variant.cube[1], variant.cube[2]} : call.dim;
}

Grid grid_of(const Call& call, const Variant& variant, const Image& image, const Plan& plan) {
    Grid grid{{plan.extent[0], plan.extent[1], plan.extent[2]}, call.count, dim_of(call, variant), plan.shared};
    if (image.row_units != 0) grid.dim = {image.row_units, 1, 1};
    if (variant.geometry == Geometry::cubes) grid.count = grid.extent;
    if (variant.geometry == Geometry::units) {
        for (std::size_t axis = 0; axis < 3; ++axis) grid.count[axis] = divide_up(grid.extent[axis], grid.dim[axis]);
    }
    return grid;
}

}  // namespace

// The variants of a launcher share one host signature, so any of them can speak for all.
void check_call(const Call& call) {
    if (call.launcher.variants.empty()) return;
    const Variant& any = call.launcher.variants.front();
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
        for (const Argument& memory : memories_of(call.arguments[i])) {
            if (memory.allocation == nullptr || memory.allocation->device == &call.state().device) continue;
            refuse(call,
                   ErrorCode::invalid_argument,
                   {label_of(any.parameters[i], call.arguments[i], memory),
                    " is a buffer of ",
                    memory.allocation->device->adapter.as_other_than(call.state().device.adapter)});
        }
    }
    if (any.cube[0] == 0 && any.geometry != Geometry::steps) {
        Objection object(true);
        if (!fits_cube(call.adapter().properties, call.dim, object))
            refuse(call, ErrorCode::invalid_argument, {object.words()});
    }
}

Outcome attempt(const Call& call, const Variant& variant, Objection& object) {
    const Image* image = nullptr;
    if (!fits_device(call.adapter(), variant, image, object)) return Outcome::unfit_device;
    const std::span<const Argument> arguments = call.arguments_for(variant);
    const bool known_small = call.is_small && arguments.data() == call.arguments.data();
    if (!fits_arguments(variant, arguments, object, known_small)) return Outcome::unfit_arguments;
    // Steps that launch would meet an overlap first, and name it in their own words.
    const bool checks_first = variant.geometry == Geometry::steps && !variant.passes_on;
    if (checks_first) check_overlap(call, variant);

    Plan plan{call.stream, call.launcher, variant, arguments.data(), call.adapter().properties.cores};
    const Sizes dim = dim_of(call, variant);
    plan.dim = dim.data();
    plan.stage = call.stage == Stage::whole ? Stage::check : call.stage;
    if (const char* condition = variant.plan == nullptr ? nullptr : variant.plan(plan)) {
        object({"it is only for calls where ", condition});
        return Outcome::unfit_arguments;
    }
    if (!checks_first) check_overlap(call, variant);
    if (variant.geometry == Geometry::steps) {
        plan.stage = Stage::queue;
        plan.launches = 0;
        if (call.stage == Stage::whole && variant.plan != nullptr) variant.plan(plan);
        return Outcome::queued;
    }

    Grid grid = grid_of(call, variant, *image, plan);
    if (volume(grid.count) == 0) return Outcome::queued;
    if (!fits_grid(variant, grid.extent, grid.count, grid.dim, object)) return Outcome::unfit_arguments;
    if (!fits_at_once(call.adapter().properties, variant, grid.count, object)) return Outcome::unfit_arguments;
    if (!fits_shared(call.adapter().properties, *image, plan.shared, grid.shared_bytes, object))
        return Outcome::unfit_arguments;
    try {
        const Program& program = prepare(call.state().device, variant, *image, grid);
        const Scratch locals(plan, room_for_locals(variant, *image, grid), 1);
        grid.locals = locals.argument();
        if (call.stage == Stage::check) return Outcome::queued;
        std::optional<ListTable> lists;
        if (variant.has_lists) grid.lists = &lists.emplace(plan, arguments);
        dispatch(call.state(), call.launcher, variant, *image, program, arguments, grid);
    } catch (const Error& error) {
        if (error.code() != ErrorCode::kernel_failed) refuse(call, error.code(), {reason(error)});
        // A back end may run a kernel at once.
        fail(error.code(),
             {call.launcher.name, " (", variant.name, ") failed on ", call.adapter().label(), ": ", reason(error)});
    }
    return Outcome::queued;
}

// Tries every variant again, this time listening. Variants with the same objection share a line.
void explain(const Call& call) {
    struct Line {
        std::string objection;
        const char* first;
        std::size_t others;
    };
    std::vector<Line> lines;
    ErrorCode code = ErrorCode::no_code;
    for (const Variant& variant : call.variants()) {
        if (variant.passes_on && &variant != &call.variants().back()) continue;
        Objection object(true);
        if (attempt(call, variant, object) != Outcome::unfit_device) code = ErrorCode::no_variant;
        const auto same = std::ranges::find(lines, object.words(), &Line::objection);
        if (same == lines.end()) {
            lines.push_back({object.words(), variant.name, 0});
        } else {
            ++same->others;
        }
    }
    if (lines.size() == 1) refuse(call, code, {lines.front().objection});

    std::string list;
    for (const Line& line : lines) {
        list += concat("\n  ",
                       line.first,
                       line.others == 0 ? "" : concat(" and ", line.others, " more"),
                       ": ",
                       line.objection);
    }
    refuse(call, code, {"no variant fits", list});
}

void unmet(const Plan& plan, const char* condition, std::initializer_list<Shown> sides) {
    std::string values;
    for (const Shown side : sides)
        values += (values.empty() ? ", but the sides are " : " and ") + show_value(side.type, side.bits);
    refuse(plan.stream, plan.launcher.name, ErrorCode::invalid_argument, {"it expects ", condition, values});
}

}  // namespace cubex::detail
