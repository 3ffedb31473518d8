// The declarations that a user's program sees.
#include <algorithm>
#include <span>

#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "launchers/launcher.hpp"

namespace cubex::detail::gen {
namespace {

std::string number_name(Sort sort) {
    return sort.lanes == 0 ? scalar_name(sort.elem)
                           : concat("cubex::Line<", scalar_name(sort.elem), ", ", sort.lanes, '>');
}

std::string type_name(const TypeInfo& type, const Parameter& parameter, const std::vector<NamedType>& named_types) {
    if (type.is_array()) {
        const TypeInfo& scalar = type.arrangement == Arrangement::matrix ? *type.element->element : *type.element;
        const std::string inner = type_name(scalar, parameter, named_types);
        switch (type.arrangement) {
            case Arrangement::vector: return concat("cubex::linear::Vec<", inner, ", ", type.count, '>');
            case Arrangement::matrix:
                return concat("cubex::linear::Mat<", inner, ", ", type.count, ", ", type.element->count, '>');
            case Arrangement::complex: return concat("cubex::linear::Complex<", inner, '>');
            default: return concat("std::array<", inner, ", ", type.count, '>');
        }
    }
    if (type.sort.kind != Sort::Kind::record && !type.is_enum) return number_name(type.sort);
    const auto found = std::ranges::find(named_types, &type, &NamedType::type);
    if (found != named_types.end()) return "::" + found->name;
    throw UserError(concat("the header cannot name the ",
                           type.is_enum ? "enum" : "struct",
                           " of the parameter ",
                           parameter.name,
                           ": give cubex::generate a host_type<S, \"S\", \"header.hpp\">"));
}

std::string host_type(const Parameter& parameter, const std::vector<NamedType>& named_types) {
    const bool record = parameter.element().sort.kind == Sort::Kind::record;
    std::string type = item_type(parameter, named_types);
    if (parameter.is_list) return concat("std::span<const ", type, '>');
    if (parameter.count != 0) type = concat("std::array<", type, ", ", parameter.count, '>');
    const bool small = !parameter.is_tensor() && parameter.count == 0 && (parameter.is_memory() || !record);
    return small ? type : concat("const ", type, '&');
}

std::string is_number(const std::string& spelled, const TypeInfo& type) {
    return concat("std::is_same_v<",
                  type.is_enum ? concat("std::underlying_type_t<", spelled, '>') : spelled,
                  ", ",
                  number_name(type.sort),
                  '>');
}

std::string member_checks(const std::string& whole, const TypeInfo& type, const std::string& path, std::size_t offset) {
    std::string text;
    for (const MemberInfo& member : std::span(type.members(), type.count)) {
        const std::string inner = path + member.name;
        if (member.type->is_array()) {
            text += concat(" &&\n              offsetof(", whole, ", ", inner, ") == ", offset + member.offset);
            text += concat(" && sizeof(", whole, "::", inner, ") == ", member.type->bytes);
        } else if (member.type->sort.kind == Sort::Kind::record) {
            text += member_checks(whole, *member.type, inner + '.', offset + member.offset);
        } else {
            text += concat(" &&\n              offsetof(", whole, ", ", inner, ") == ", offset + member.offset);
            text += " && " + is_number(concat("decltype(", whole, "::", inner, ')'), *member.type);
        }
    }
    return text;
}

std::string layout_check(const NamedType& named) {
    const std::string name = "::" + named.name;
    if (named.type->is_enum) return is_number(name, *named.type);
    return concat("sizeof(", name, ") == ", named.type->bytes, member_checks(name, *named.type, "", 0));
}

std::string declaration(const Launcher& launcher, const std::vector<NamedType>& named_types) {
    const Kernel& kernel = launcher.variants[0].kernel;
    std::vector<std::string> names;
    for (const Parameter& parameter : kernel.declared()) {
        if (parameter.index == 0) names.push_back(parameter.name);
    }
    const auto unused = [&](std::string name) {
        while (std::ranges::find(names, name) != names.end()) name += '_';
        return name;
    };
    const std::vector<std::string> types = host_signature(kernel, named_types);
    if (types.size() == names.size() + 2) names.insert(names.begin(), unused("cube_dim"));
    if (types.size() == names.size() + 1) names.insert(names.begin(), unused("cube_count"));

    std::string text = concat("void ", launcher.name, "(const cubex::Stream& ", unused("stream"));
    for (std::size_t i = 0; i < types.size(); ++i) text += concat(", ", types[i], ' ', names[i]);
    return text + ");\n";
}

}  // namespace

std::string scalar_name(Elem elem) {
    switch (elem) {
        case Elem::boolean: return "bool";
        case Elem::f32: return "float";
        case Elem::f64: return "double";
        case Elem::usize: return "std::size_t";
        case Elem::isize: return "std::ptrdiff_t";
        default: return concat("cubex::", spell(elem));
    }
}

std::string item_type(const Parameter& parameter, const std::vector<NamedType>& named_types) {
    const Sort sort = parameter.element().sort;
    std::string type = parameter.is_memory() && sort.lanes != 0
                           ? scalar_name(sort.elem)
                           : type_name(parameter.element(), parameter, named_types);
    if (parameter.is_memory()) {
        if (parameter.type->access != Access::write) type = "const " + type;
        type = parameter.is_tensor() ? concat("cubex::Tensor<", type, ", ", parameter.type->count, '>')
                                     : concat("cubex::View<", type, '>');
    }
    return parameter.optional ? concat("std::optional<", type, '>') : type;
}

std::vector<std::string> host_signature(const Kernel& kernel, const std::vector<NamedType>& named_types) {
    std::vector<std::string> types;
    if (kernel.geometry == Geometry::caller) {
        types.emplace_back(kernel.is_indirect() ? "const cubex::IndirectCount&" : "cubex::CubeCount");
        if (kernel.units() == 0) types.emplace_back("cubex::CubeDim");
    }
    for (const Parameter& parameter : kernel.declared()) {
        if (parameter.index == 0) types.push_back(host_type(parameter, named_types));
    }
    return types;
}

std::string emit_header(const KernelSet& set) {
    std::string declarations;
    for (const Launcher& launcher : set.launchers) declarations += declaration(launcher, set.named_types);

    std::string text =
        "// Generated by cubex. Each function queues its work on the stream, or throws cubex::Error.\n#pragma once\n"
        "#include <cubex/runtime.hpp>\n";
    for (const char* name : {"array", "optional", "span"}) {
        if (declarations.find(concat("std::", name, '<')) != std::string::npos)
            text += concat("#include <", name, ">\n");
    }
    if (declarations.find("cubex::linear::") != std::string::npos) text += "#include <cubex/linear/types.hpp>\n";
    for (const NamedType& named : set.named_types) {
        text += concat("\n#include \"",
                       named.header,
                       "\"\nstatic_assert(",
                       layout_check(named),
                       ",\n              \"cubex: ",
                       named.name,
                       " is not laid out as it was when the kernels were generated\");\n");
    }
    declarations +=
        "\n// Prepares the variants of every function above, or of one, so that no first launch is slow.\n"
        "void warm_up(const cubex::Device& device, std::string_view launcher = {});\n";
    return concat(text, "\nnamespace ", set.name, " {\n\n", declarations, "\n}  // namespace ", set.name, '\n');
}

}  // namespace cubex::detail::gen
