#include "common/launch/fit.hpp"

#include <algorithm>
#include <cstring>

#include "common/arithmetic.hpp"
#include "common/launch/images.hpp"
#include "common/launch/lists.hpp"

namespace cubex::detail {
namespace {

constexpr u64 max_u32 = 0xFFFF'FFFF;
constexpr const char* axis_names[] = {"x", "y", "z"};

u64 max_index(const Variant& variant) { return variant.index_bits == 32 ? max_u32 : too_many - 1; }

bool too_large(const Variant& variant, Objection& object, const char* what, const char* name, u64 value) {
    if (value == too_many) return object({what, name, " overflows"});
    return object({what, name, " is ", value, ", too large for its ", variant.index_bits, "-bit indices"});
}

bool fits_step(const Adapter& device, const Launcher& step, Objection& object) {
    Objection inner(object.listening());
    for (const Variant& variant : step.variants) {
        const Image* image = nullptr;
        if (fits_device(device, variant, image, inner)) return true;
    }
    return object({"its step ", step.name, " cannot run: ", inner.words()});
}

bool fits_index(const Variant& variant, const Parameter& parameter, const Argument& argument, Objection& object) {
    if (variant.index_bits != 32) return true;
    u64 bits = 0;
    std::memcpy(&bits, argument.value, sizeof bits);
    if (parameter.kind == Parameter::Kind::index) {
        return bits <= max_u32 || object({parameter.name, " is ", bits, ", too large for its 32-bit indices"});
    }
    const auto value = static_cast<i64>(bits);
    return value == static_cast<i32>(value) ||
           object({parameter.name, " is ", value, ", too large for its 32-bit indices"});
}

bool fits_indices(const Variant& variant, const Parameter& parameter, const Argument& argument, Objection& object) {
    const char* const name = parameter.name;
    if (argument.size > max_index(variant)) return too_large(variant, object, "the length of ", name, argument.size);
    const std::span shape(argument.shape, argument.rank);
    const std::span strides(argument.strides, argument.rank);
    const u64 limit = max_index(variant);
    for (u32 axis = 0; axis < argument.rank; ++axis) {
        if (shape[axis] > limit) return too_large(variant, object, "an extent of ", name, shape[axis]);
        if (strides[axis] > limit) return too_large(variant, object, "a stride of ", name, strides[axis]);
    }
    return volume(shape) <= limit || too_large(variant, object, "the element count of ", name, volume(shape));
}

bool fits_lines(const Parameter& parameter, const Argument& argument, Objection& object) {
    const char* const name = parameter.name;
    const std::span shape(argument.shape, argument.rank);
    const std::span strides(argument.strides, argument.rank);
    const u64 width = parameter.width;
    if (strides.back() != 1) {
        return object({"the last stride of ", name, " is ", strides.back(), ", and lines of ", width, " need 1"});
    }
    if (shape.back() % width != 0) {
        return object({"the last extent of ", name, " is ", shape.back(), ", not a multiple of ", width});
    }
    for (const u64 stride : strides.first(argument.rank - 1)) {
        if (stride % width != 0) return object({"a stride of ", name, " is ", stride, ", not a multiple of ", width});
    }
    return true;
}

bool fits_layout(const Parameter& parameter, const Argument& argument, Objection& object) {
    const char* const name = parameter.name;
    if (parameter.width > 1 && argument.rank != 0) {
        if (!fits_lines(parameter, argument, object)) return false;
    } else if (parameter.width > 1 && argument.size % parameter.width != 0) {
        return object({"the length of ", name, " is ", argument.size, ", not a multiple of ", parameter.width});
    }
    if (argument.size == 0 || parameter.alignment <= 1) return true;
    return (argument.allocation->address + argument.offset) % parameter.alignment == 0 ||
           object({name, " is not aligned to ", parameter.alignment, " bytes"});
}

bool fits_memory(const Variant& variant, const Parameter& parameter, const Argument& argument, Objection& object) {
    return fits_indices(variant, parameter, argument, object) && fits_layout(parameter, argument, object);
}

bool fits_list(const Variant& variant, const Parameter& parameter, const Argument& list, Objection& object) {
    if (list.item_count >= max_index(variant))
        return too_large(variant, object, "the length of ", parameter.name, list.item_count);
    Objection quiet(false);
    for (const Argument& item : list.listed()) {
        if (fits_memory(variant, parameter, item, quiet)) continue;
        const std::string label = label_of(parameter, list, item);
        Parameter labelled = parameter;
        labelled.name = label.c_str();
        return fits_memory(variant, labelled, item, object);
    }
    return true;
}

}  // namespace

bool fits_device(const Adapter& device, const Variant& variant, const Image*& image, Objection& object) {
    image = nullptr;
    if (variant.geometry == Geometry::steps) {
        return std::ranges::all_of(variant.steps,
                                   [&](const Launcher* step) { return fits_step(device, *step, object); });
    }

    image = choose_image(device, variant, object);
    if (image == nullptr || !device.suits_planes(variant, *image, object)) return false;
    return variant.cube[0] == 0 ||
           fits_cube(device.properties, {variant.cube[0], variant.cube[1], variant.cube[2]}, object);
}

bool fits_cube(const DeviceProperties& device, Sizes dim, Objection& object) {
    const auto refuse = [&](Piece fault, Piece limit, Piece units, Piece axis) {
        return object({"a cube of ", dim[0], " x ", dim[1], " x ", dim[2], " units ", fault, limit, units, axis});
    };
    constexpr const char* large = "is too large: the device allows ";
    if (volume(dim) == 0) return refuse("is empty", "", "", "");
    if (volume(dim) > device.max_cube_units) return refuse(large, device.max_cube_units, " units", "");
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const u64 limit = device.max_cube_dim[axis];
        if (dim[axis] > limit) return refuse(large, limit, " along ", axis_names[axis]);
    }
    return true;
}

bool are_small(std::span<const Argument> arguments) {
    return std::ranges::all_of(arguments, [](const Argument& argument) {
        u64 all = argument.size | volume(std::span(argument.shape, argument.rank));
        for (u32 axis = 0; axis < argument.rank; ++axis) all |= argument.shape[axis] | argument.strides[axis];
        return all <= max_u32;
    });
}

bool fits_arguments(const Variant& variant, std::span<const Argument> arguments, Objection& object, bool known_small) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Parameter& parameter = variant.parameters[i];
        const Argument& argument = arguments[i];
        if (!argument.present || parameter.kind == Parameter::Kind::scalar) continue;
        const bool index = parameter.kind == Parameter::Kind::index || parameter.kind == Parameter::Kind::signed_index;
        if (!(index               ? fits_index(variant, parameter, argument, object)
              : parameter.is_list ? fits_list(variant, parameter, argument, object)
              : known_small       ? fits_layout(parameter, argument, object)
                                  : fits_memory(variant, parameter, argument, object)))
            return false;
    }
    return true;
}

bool fits_shared(const DeviceProperties& device, const Image& image, const SizedShared& sized, u32& bytes,
                 Objection& object) {
    const u64 all = saturating_sum(image.shared_bytes, sized.bytes);
    bytes = static_cast<u32>(all);
    if (all == too_many) return object({"the size of its shared memory overflows"});
    return all <= device.shared_bytes || object({"for these arguments it needs ",
                                                 all,
                                                 " bytes of shared memory, and the device has ",
                                                 device.shared_bytes});
}

bool fits_at_once(const DeviceProperties& device, const Variant& variant, Sizes count, Objection& object) {
    const u64 most = u64{variant.together} * device.cores;
    return most == 0 || volume(count) <= most ||
           object({"it has a sync_grid, so all its ",
                   volume(count),
                   " cubes must run at once, and the most is ",
                   most,
                   ": ",
                   variant.together,
                   " for each of the device_cores"});
}

bool fits_grid(const Variant& variant, Sizes extent, Sizes count, Sizes dim, Objection& object) {
    const u64 limit = max_index(variant);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const char* const name = axis_names[axis];
        if (count[axis] > max_u32) {
            return object({"the cube count along ", name, " is ", count[axis], ", and the most is ", max_u32});
        }
        if (extent[axis] > limit) return too_large(variant, object, "the extent along ", name, extent[axis]);
        // A surplus unit whose position wrapped would take itself for an active one.
        const u64 last_unit = count[axis] * dim[axis] - 1;
        if (variant.geometry == Geometry::units && last_unit > limit) {
            return too_large(variant, object, "the last unit's position along ", name, last_unit);
        }
    }
    if (count[0] % variant.cluster != 0)
        return object(
            {"the cube count along x is ", count[0], ", not a multiple of its clusters of ", variant.cluster});
    const u64 cubes = volume(count);
    if (cubes > limit) return too_large(variant, object, "the number of cubes", "", cubes);
    const u64 units = saturating_product(cubes, volume(dim));
    if (variant.counts_units && units > limit) return too_large(variant, object, "the number of units", "", units);
    return true;
}

}  // namespace cubex::detail
