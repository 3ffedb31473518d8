// A nanobind module of a kernel set, and its type stubs. include/cubex/python does the work of each call.
#include <algorithm>
#include <span>

#include "ir/text.hpp"
#include "launchers/launcher.hpp"

namespace cubex::detail::gen {
namespace {

constexpr std::string_view keywords =
    " False None True as async await def del elif except finally from global import in is lambda nonlocal pass raise"
    " with yield ";

// With underscores after it, until it is free.
std::string free_name(std::string name, const std::vector<std::string>& used) {
    while (keywords.find(' ' + name + ' ') != std::string_view::npos || std::ranges::count(used, name) != 0)
        name += '_';
    return name;
}

std::string joined(const std::vector<std::string>& parts, const char* between = ", ") {
    std::string all;
    for (const std::string& part : parts) all += concat(&part == parts.data() ? "" : between, part);
    return all;
}

std::size_t bytes_of(const TypeInfo& type) {
    if (type.sort.kind == Sort::Kind::record) return type.bytes;
    const bool is_size = type.sort.elem == Elem::usize || type.sort.elem == Elem::isize;
    return (is_size ? 8 : Type(type.sort.elem).bytes()) *
           std::max<std::size_t>(static_cast<std::size_t>(type.sort.lanes), 1);
}

// A scalar's Form in C++, without its braces, and its type in Python and in a schema of PyTorch, if it has one there.
struct Scalar {
    std::string form;
    std::string hint;
    std::string schema{};

    [[nodiscard]] Scalar with(const std::string& own_form, const std::string& own_hint, const char* suffix) const {
        return {own_form, own_hint, schema.empty() ? "" : schema + suffix};
    }
};

Scalar sequence_of(const Scalar& element, std::size_t count, std::size_t stride) {
    return element.with(concat(".parts = {{", element.form, "}}, .count = ", count, ", .stride = ", stride),
                        concat("_Sequence[", element.hint, ']'),
                        "[]");
}

Scalar number_of(Elem elem) {
    const std::string form = concat(".number = store_number<", scalar_name(elem), '>');
    if (elem == Elem::boolean) return {form, "bool", "bool"};
    return is_float(elem) ? Scalar{form, "float", "float"} : Scalar{form, "int", "SymInt"};
}

Scalar scalar_of(const TypeInfo& type) {
    if (type.is_array()) {
        const Scalar all = sequence_of(scalar_of(*type.element), type.count, bytes_of(*type.element));
        return type.arrangement == Arrangement::complex
                   ? Scalar{all.form + ", .is_complex = true", "complex", "complex"}
                   : all;
    }
    if (type.sort.kind == Sort::Kind::record) {
        std::vector<std::string> members;
        for (const MemberInfo& member : std::span(type.members(), type.count))
            members.push_back(concat('{',
                                     scalar_of(*member.type).form,
                                     ", .name = ",
                                     quote(member.name),
                                     ", .offset = ",
                                     member.offset,
                                     '}'));
        return {concat(".parts = {", joined(members), '}'), "object"};
    }
    const auto lanes = static_cast<std::size_t>(type.sort.lanes);
    return lanes == 0 ? number_of(type.sort.elem)
                      : sequence_of(number_of(type.sort.elem), lanes, bytes_of(type) / lanes);
}

int dlpack_code(Elem elem) {
    if (elem == Elem::boolean) return 6;
    if (is_fp8(elem)) return elem == Elem::e4m3 ? 10 : 12;
    if (is_float(elem)) return elem == Elem::bf16 ? 4 : 2;
    return is_signed(elem) ? 0 : 1;
}

// The type and the inner extents of a Memory. DLPack has no structs, so they are bytes.
std::string elements_of(const TypeInfo& element, bool is_outermost = true, std::vector<std::string> inner = {}) {
    const auto spelled = [&](int code, std::size_t bytes) {
        return concat('{', code, ", ", 8 * bytes, ", 1}, {", joined(inner), '}');
    };
    if (element.is_array() && element.arrangement == Arrangement::complex && element.bytes >= 8)
        return spelled(5, element.bytes);
    if (element.sort.kind == Sort::Kind::record) {
        inner.push_back(concat(element.is_array() ? element.count : element.bytes));
        return element.is_array() ? elements_of(*element.element, false, inner) : spelled(1, 1);
    }
    // A launcher takes a buffer of lines as its scalars.
    if (!is_outermost && element.sort.lanes != 0) inner.push_back(concat(element.sort.lanes));
    return spelled(dlpack_code(element.sort.elem), Type(element.sort.elem).bytes());
}

// One overload of a launcher, in each language.
class Signature {
public:
    Signature(const Launcher& launcher, const KernelSet& set) {
        const Kernel& kernel = launcher.variants[0].kernel;
        for (const Parameter& parameter : kernel.declared()) taken_.push_back(parameter.name);
        if (kernel.geometry == Geometry::caller) add_geometry(kernel);
        for (const Parameter& parameter : kernel.declared()) {
            if (parameter.index == 0) add_parameter(parameter, set);
        }
        stream = free_name("stream", taken_);
        overload = concat("            {{",
                          joined(tables_, ",\n              "),
                          "},\n             [](Call& call) { ::",
                          set.name,
                          "::",
                          launcher.name,
                          '(',
                          joined(arguments_),
                          "); }},\n");
    }

    [[nodiscard]] std::string in_python(const std::string& name) const {
        std::vector<std::string> all = hints;
        for (std::size_t i = required; i < all.size(); ++i) all[i] += " = None";
        all.push_back(concat("*, ", stream, ": int | None = None"));
        return concat("def ", name, '(', joined(all), ") -> None");
    }

    std::string overload;
    std::vector<std::string> hints;
    std::vector<std::string> arrays;  // with their types in C++, which no hint can say
    std::size_t required = 0;
    std::string stream;

private:
    // Returns its position.
    std::size_t add(const std::string& name, const Scalar& own, bool has_default = false) {
        taken_.push_back(name);
        const std::string schema = own.schema.empty() ? "" : concat(", .schema = ", quote(own.schema));
        tables_.push_back(concat("{.name = ", quote(name), ", ", own.form, schema, '}'));
        hints.push_back(concat(name, ": ", own.hint));
        required = has_default ? required : hints.size();
        return hints.size() - 1;
    }

    std::string add_axes(const char* name, const char* type) {
        const std::string form = concat(".form = {", sequence_of(number_of(Elem::u64), 3, sizeof(u64)).form, '}');
        return concat("call.get<cubex::",
                      type,
                      ">(",
                      add(free_name(name, taken_), {form, "int | _Sequence[int]", "SymInt[]"}),
                      ')');
    }

    void add_geometry(const Kernel& kernel) {
        if (kernel.is_indirect()) {
            const std::size_t counts =
                add(free_name("cube_counts", taken_), {".memory = Memory{{1, 32, 1}}", "_Array", "Tensor"});
            arguments_.push_back(concat("{call.get<cubex::View<const cubex::u32>>(",
                                        counts,
                                        "), ",
                                        add_axes("most_cubes", "CubeCount"),
                                        '}'));
        } else {
            arguments_.push_back(add_axes("cube_count", "CubeCount"));
        }
        if (kernel.units() == 0) arguments_.push_back(add_axes("cube_dim", "CubeDim"));
    }

    void add_parameter(const Parameter& parameter, const KernelSet& set) {
        Scalar own{{}, "_Array", "Tensor"};
        if (parameter.is_memory()) {
            own.form = concat(".memory = Memory{",
                              elements_of(parameter.element()),
                              ", ",
                              parameter.is_tensor() ? parameter.type->count : 0,
                              '}');
        } else {
            own = scalar_of(parameter.element());
            own.form = concat(".form = {", own.form, '}');
        }
        std::string type = item_type(parameter, set.named_types);
        if (parameter.is_memory()) arrays.push_back(concat(parameter.name, ": ", type));
        if (parameter.optional) own = own.with(own.form + ", .is_optional = true", own.hint + " | None", "?");
        const bool is_sequence = parameter.is_list || parameter.count != 0;
        if (is_sequence) own = own.with(own.form + ", .is_sequence = true", concat("_Sequence[", own.hint, ']'), "[]");
        if (parameter.is_memory() && parameter.type->access == Access::write) own.form += ", .is_output = true";
        if (parameter.is_list) type = concat("std::vector<", type, '>');
        const bool is_keyword = free_name(parameter.name, {}) != parameter.name;
        const std::size_t nth = add(is_keyword ? free_name(parameter.name, taken_) : parameter.name,
                                    own,
                                    parameter.optional && !is_sequence);
        arguments_.push_back(parameter.count != 0 ? concat("call.get_all<", type, ", ", parameter.count, ">(", nth, ')')
                                                  : concat("call.get<", type, ">(", nth, ')'));
    }

    std::vector<std::string> taken_;
    std::vector<std::string> tables_;
    std::vector<std::string> arguments_{"call.stream()"};
};

// The overloads of one launcher that look alike in Python are one function.
void add_launcher(PythonModule& module, const std::string& name, std::vector<Signature> left) {
    const auto is_first_kind = [&](const Signature& one) { return one.hints == left[0].hints; };
    const bool is_overloaded = !std::ranges::all_of(left, is_first_kind);
    while (!left.empty()) {
        const Signature first = left[0];
        const auto is_as_long = [&](const Signature& one) { return one.hints.size() == first.hints.size(); };
        std::string overloads;
        std::string described;
        for (const Signature& one : left) {
            if (!is_first_kind(one)) continue;
            overloads += one.overload;
            described += concat("\n    ", joined(one.arrays, "; "));
        }
        std::erase_if(left, [&](const Signature& one) { return one.hints == first.hints; });
        module.source += concat("    define<",
                                first.hints.size(),
                                ", ",
                                first.required,
                                ">(module, all,\n        {",
                                quote(name),
                                ",\n         ",
                                quote(first.in_python(name)),
                                ",\n         ",
                                quote(first.stream),
                                std::ranges::none_of(left, is_as_long) ? ", true" : ", false",
                                ", {\n",
                                overloads,
                                "        }});\n");
        module.stubs += concat(is_overloaded ? "@_overload\n" : "",
                               first.in_python(name),
                               ":\n    \"\"\"Its arrays, a line for each overload:",
                               described,
                               "\n    \"\"\"\n");
    }
}

}  // namespace

PythonModule emit_python(const KernelSet& set) {
    PythonModule module{concat("// Generated by cubex.\n#include <cubex/python/module.hpp>\n\n#include \"",
                               set.name,
                               ".cubex.hpp\"\n\nNB_MODULE(",
                               set.name,
                               ", module) {\n    using namespace cubex::detail::python;\n    Functions all;\n"),
                        R"(# Generated by cubex.
from collections.abc import Callable as _Callable, Sequence as _Sequence
from typing import Any as _Any, Protocol as _Protocol, overload as _overload

class _Array(_Protocol):
    def __dlpack_device__(self) -> _Any: ...

)"};
    std::vector<std::string> used;
    used.reserve(set.launchers.size());
    for (const Launcher& launcher : set.launchers) used.push_back(launcher.name);
    for (auto next = set.launchers.begin(); next != set.launchers.end();) {
        const std::string name = next->name;
        std::vector<Signature> overloads;
        for (; next != set.launchers.end() && next->name == name; ++next) overloads.emplace_back(*next, set);
        used.push_back(free_name(name, {}) == name ? name : free_name(name, used));
        add_launcher(module, used.back(), overloads);
    }
    const std::string waits = free_name("synchronize", used);
    module.source += concat("    define_synchronize(module, ", quote(waits), ");\n");
    module.stubs += concat("def ", waits, "() -> None: ...\n");
    const std::string registers = free_name("torch_operator", used);
    const std::string signature =
        concat("def ",
               registers,
               "(name: str, allocate: _Callable[..., _Any], backward: _Callable[..., _Any] | None = None, *, "
               "saves_outputs: bool = False) -> _Any");
    module.source +=
        concat("    define_torch_operator(module, ", quote(registers), ", ", quote(signature), ", all);\n}\n");
    module.stubs += signature + ": ...\n";
    return module;
}

}  // namespace cubex::detail::gen
