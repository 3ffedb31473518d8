#include "common/request.hpp"

#include <cmath>

#include <algorithm>

#include <charconv>

namespace cubex_ops {
namespace {

// As: f16, f32 or f64
std::string show_choices(std::span<const ElementType> types) {
    std::string names;
    for (const ElementType& type : types)
        names += (names.empty() ? "" : &type == &types.back() ? " or " : ", ") + std::string(element_name(type));
    return names;
}

}  // namespace

std::string show(long double number) {
    char digits[32];
    return {digits, std::to_chars(digits, digits + sizeof digits, static_cast<double>(number)).ptr};
}

void Request::fail(ErrorCode code, const std::string& why) const {
    throw Error(code, std::string("cannot run ") + name_ + " on " + stream.device().id() + ": " + why);
}

void Request::refuse_unbuilt() const {
    fail(ErrorCode::no_code,
         "cubex-ops was built only for " + show_choices(named_types) +
             ". Add the types of these operands to the Meson option ops_types");
}

Operand Request::take(const char* name, const Input& given) const {
    const Operand operand(name, given);
    if (const std::string owner = operand.other_owner(stream.device()); !owner.empty())
        refuse(name, " is a buffer of ", owner);
    if (operand.size() == ~std::size_t{0}) refuse(operand.describe(), " has more elements than can be counted");
    return operand;
}

Operand Request::take_output(const char* name, const Input& given) const {
    const Operand operand = take(name, given);
    if (operand.overlaps_itself())
        refuse(operand.describe(),
               " has the strides ",
               show_list(std::span(operand.strides).first(operand.rank)),
               ", so its elements overlap");
    return operand;
}

Operand Request::take_vector(const char* name, const Input& given) const {
    const Operand operand = take(name, given);
    require_dense_vector(operand);
    return operand;
}

void Request::require_type(const Operand& operand, std::initializer_list<ElementType> allowed) const {
    if (std::ranges::find(allowed, operand.type) != allowed.end()) return;
    refuse(operand.name, " holds ", element_name(operand.type), ", and must hold ", show_choices(allowed));
}

void Request::require_same_type(const Operand& a, const Operand& b) const {
    if (a.type != b.type)
        refuse(a.name, " holds ", element_name(a.type), ", but ", b.name, " holds ", element_name(b.type));
}

void Request::require_shape(const Operand& operand, std::span<const std::size_t> wanted, const Operand& source) const {
    if (!std::ranges::equal(operand.extents(), wanted))
        refuse(operand.describe(), " does not match ", source.describe(), ": its shape must be ", show_list(wanted));
}

void Request::require_one_axis(const Operand& operand) const {
    if (operand.rank != 1) refuse(operand.describe(), " must have one axis");
}

void Request::require_axes(const Operand& operand, std::size_t count, const char* names) const {
    if (operand.rank != count) refuse(operand.describe(), " must have ", count, " axes: ", names);
}

void Request::require_dense_vector(const Operand& operand) const {
    require_one_axis(operand);
    if (operand.shape[0] > 1 && operand.strides[0] != 1)
        refuse(operand.name, " has a stride of ", operand.strides[0], ", and must have 1");
}

void Request::require_apart(const Operand& output, const Operand& other, bool in_place) const {
    if (!output.overlaps(other) || (in_place && output.coincides_with(other))) return;
    refuse(output.name, " overlaps ", other.name, in_place ? ", which it may only as the very same elements" : "");
}

void Request::require_all_apart(std::initializer_list<Operand> outputs, std::initializer_list<Operand> inputs) const {
    for (const Operand* output = outputs.begin(); output != outputs.end(); ++output) {
        for (const Operand& input : inputs) require_apart(*output, input);
        for (const Operand* other = outputs.begin(); other != output; ++other) require_apart(*output, *other);
    }
}

f32 Request::positive(const char* name, double wanted) const {
    const auto value = static_cast<f32>(wanted);
    if (!(value > 0 && std::isnormal(value))) refuse(name, " is ", show(wanted), ", and must be a positive f32");
    return value;
}

Operand Request::broadcast(const Operand& part, const Operand& whole) const {
    Operand spread = part;
    spread.rank = whole.rank;
    spread.shape = whole.shape;
    spread.strides = {};
    for (std::size_t back = 1; back <= part.rank; ++back) {
        const std::size_t extent = part.shape[part.rank - back];
        if (extent == 1) continue;
        if (back > whole.rank || extent != whole.shape[whole.rank - back])
            refuse(part.describe(), " does not broadcast to ", whole.describe());
        spread.strides[whole.rank - back] = part.strides[part.rank - back];
    }
    return spread;
}

std::size_t Request::axis_of(const Operand& operand, int axis) const {
    const int rank = static_cast<int>(operand.rank);
    if (axis < -rank || axis >= rank) refuse(operand.describe(), " has no axis ", axis);
    return static_cast<std::size_t>(axis < 0 ? axis + rank : axis);
}

}  // namespace cubex_ops
