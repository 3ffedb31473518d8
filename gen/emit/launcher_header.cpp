// The declarations that a user's program sees.
#include <algorithm>
#include <span>

#include "emit/launcher.hpp"
#include "ir/errors.hpp"
#include "ir/text.hpp"

namespace cubex::detail::gen {
namespace {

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

std::string number_name(Sort sort) {
    return sort.lanes == 0 ? scalar_name(sort.elem)
                           : concat("cubex::Line<", scalar_name(sort.elem), ", ", sort.lanes, '>');
}

std::string struct_name(const Parameter& parameter, const std::vector<NamedStruct>& structs) {
    const auto found = std::ranges::find(structs, &parameter.element(), &NamedStruct::type);
    if (found != structs.end()) return "::" + found->name;
    throw UserError(concat("the header cannot name the struct of the parameter ",
                           parameter.name,
                           ": give cubex::generate a host_type<S, \"S\", \"header.hpp\">"));
}

std::string host_type(const Parameter& parameter, const std::vector<NamedStruct>& structs) {
    const Sort sort = parameter.element().sort;
    const bool record = sort.kind == Sort::Kind::record;
    std::string type = record                  ? struct_name(parameter, structs)
                       : parameter.is_memory() ? scalar_name(sort.elem)
                                               : number_name(sort);
    if (parameter.is_memory()) {
        if (parameter.type->access != Access::write) type = "const " + type;
        type = parameter.is_tensor() ? concat("cubex::Tensor<", type, ", ", parameter.type->count, '>')
                                     : concat("cubex::View<", type, '>');
    }
    if (parameter.optional) type = concat("std::optional<", type, '>');
    if (parameter.count != 0) type = concat("std::array<", type, ", ", parameter.count, '>');
    const bool small = !parameter.is_tensor() && parameter.count == 0 && (parameter.is_memory() || !record);
    return small ? type : concat("const ", type, '&');
}

std::string layout_checks(const NamedStruct& named, const TypeInfo& type, const std::string& path, std::size_t offset) {
    std::string text;
    for (const MemberInfo& member : std::span(type.members(), type.count)) {
        const std::string inner = path + member.name;
        if (member.type->sort.kind == Sort::Kind::record) {
            text += layout_checks(named, *member.type, inner + '.', offset + member.offset);
        } else {
            text += concat(" &&\n              offsetof(::",
                           named.name,
                           ", ",
                           inner,
                           ") == ",
                           offset + member.offset,
                           " && std::is_same_v<decltype(::",
                           named.name,
                           "::",
                           inner,
                           "), ",
                           number_name(member.type->sort),
                           '>');
        }
    }
    return text;
}

std::string declaration(const Launcher& launcher, const std::vector<NamedStruct>& structs) {
    const Kernel& kernel = launcher.variants[0].kernel;
    std::vector<std::string> names;
    for (const Parameter& parameter : kernel.declared()) {
        if (parameter.index == 0) names.push_back(parameter.name);
    }
    const auto unused = [&](std::string name) {
        while (std::ranges::find(names, name) != names.end()) name += '_';
        return name;
    };
    const std::vector<std::string> types = host_signature(kernel, structs);
    if (types.size() == names.size() + 2) names.insert(names.begin(), unused("cube_dim"));
    if (types.size() == names.size() + 1) names.insert(names.begin(), unused("cube_count"));

    std::string text = concat("void ", launcher.name, "(const cubex::Stream& ", unused("stream"));
    for (std::size_t i = 0; i < types.size(); ++i) text += concat(", ", types[i], ' ', names[i]);
    return text + ");\n";
}

}  // namespace

std::vector<std::string> host_signature(const Kernel& kernel, const std::vector<NamedStruct>& structs) {
    std::vector<std::string> types;
    if (kernel.geometry == Kernel::Geometry::caller) {
        types.emplace_back(kernel.is_indirect() ? "const cubex::IndirectCount&" : "cubex::CubeCount");
        if (kernel.units() == 0) types.emplace_back("cubex::CubeDim");
    }
    for (const Parameter& parameter : kernel.declared()) {
        if (parameter.index == 0) types.push_back(host_type(parameter, structs));
    }
    return types;
}

std::string emit_header(const KernelSet& set) {
    std::string declarations;
    for (const Launcher& launcher : set.launchers) declarations += declaration(launcher, set.structs);

    std::string text =
        "// Generated by cubex. Each function queues its work on the stream, or throws cubex::Error.\n#pragma once\n"
        "#include <cubex/runtime.hpp>\n";
    for (const char* name : {"array", "optional"}) {
        if (declarations.find(concat("std::", name, '<')) != std::string::npos)
            text += concat("#include <", name, ">\n");
    }
    for (const NamedStruct& named : set.structs) {
        text += concat("\n#include \"",
                       named.header,
                       "\"\nstatic_assert(sizeof(::",
                       named.name,
                       ") == ",
                       named.type->bytes,
                       layout_checks(named, *named.type, "", 0),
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
