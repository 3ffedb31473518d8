// The constant tables that describe each launcher to the runtime, and the functions that hand them over.
#include <algorithm>

#include <unordered_map>
#include "ir/text.hpp"
#include "launchers/launcher.hpp"
#include "launchers/plan.hpp"

namespace cubex::detail::gen {
namespace {

// The project's flags compile the plans, whose conditions may ask about NaN and infinities.
constexpr const char* begin_exact_floats = R"(#if defined(__clang__) || defined(_MSC_VER)
#pragma float_control(precise, on, push)
#elif __GCC_IEC_559 == 0
#pragma GCC push_options
#pragma GCC optimize("no-fast-math")
#define CUBEX_POPS_OPTIONS
#endif

)";
constexpr const char* end_exact_floats = R"(#if defined(__clang__) || defined(_MSC_VER)
#pragma float_control(pop)
#elif defined(CUBEX_POPS_OPTIONS)
#pragma GCC pop_options
#undef CUBEX_POPS_OPTIONS
#endif

)";

const char* truth(bool value) { return value ? "true" : "false"; }

// Whether anything but an atomic may write there. Steps leave that to their launches.
bool stores_to(const Kernel& kernel, const Parameter& parameter) {
    const auto is_parameter = [&](Value place) {
        const Value root = root_of(place);
        if (root->op != Op::buffer || Slot::of(*root).source != Source::address) return false;
        const Parameter& reached = kernel.parameters[Slot::of(*root).parameter];
        return is_chosen_buffer(*root) ? reached.name == parameter.name : &reached == &parameter;
    };
    return contains(kernel.device.body, [&](const Inst& inst) {
        return (inst.op == Op::store || inst.op == Op::store_tile_async) &&
               std::ranges::any_of(inst.args, is_parameter);
    });
}

const char* tensor_cores_of(const Kernel& kernel) {
    if (contains(kernel.device.body, Op::multiply_add_async)) return "wgmma";
    return contains(kernel.device.body, Op::multiply_add) ? "fragments" : "none";
}

std::string parameter_row(const Kernel& kernel, const Parameter& parameter) {
    const Sort sort = parameter.element().sort;
    const Access access = parameter.type->access;
    const char* kind = parameter.is_memory()      ? (access == Access::read    ? "in"
                                                     : access == Access::write ? "out"
                                                                               : "in_place")
                       : sort.elem == Elem::usize ? "index"
                       : sort.elem == Elem::isize ? "signed_index"
                                                  : "scalar";
    return concat('{',
                  quote(parameter.label()),
                  ", Parameter::Kind::",
                  kind,
                  ", ",
                  std::max(sort.lanes, 1),
                  ", ",
                  parameter.alignment,
                  ", ",
                  truth(parameter.is_tensor() && access == Access::write && !stores_to(kernel, parameter)),
                  parameter.is_list ? ", true" : "",
                  '}');
}

std::string field_row(const ArgumentBlock::Field& field) {
    const Slot slot = field.slot;
    return concat("{Source{",
                  static_cast<int>(slot.source),
                  "}, ",
                  slot.bytes,
                  ", ",
                  slot.parameter,
                  ", ",
                  slot.index,
                  ", ",
                  field.offset,
                  '}');
}

std::string tuned_row(const std::pair<const TuningKey, std::string>& result) {
    const std::string fields[] = {result.first.device, result.first.shape, result.first.driver, result.second};
    return concat('{', join(fields, ", ", quote), '}');
}

std::string platform_row(const Toolchain::Description& target, u32 architecture) {
    return concat("{Backend::",
                  target.backend,
                  ", ",
                  quote(target.name),
                  ", ",
                  architecture,
                  ", ",
                  truth(target.exact),
                  ", ",
                  truth(target.portable),
                  ", ",
                  target.toolkit,
                  '}');
}

// Steps take large arguments if each launch has a kernel that does.
int index_bits(const Variant& variant) {
    const auto is_wide = [](const Launcher& step) {
        return std::ranges::any_of(step.variants, [](const Variant& one) { return index_bits(one) == 64; });
    };
    return !variant.steps.empty() && std::ranges::all_of(variant.steps, is_wide) ? 64 : bits_of(variant.kernel.index());
}

class Tables {
public:
    Tables(Contents& contents, const KernelSet& set) : contents_(contents), set_(set), prefix_(set.name + '_') {}

    std::string symbols;
    std::string text;

    // Returns the name of the Launcher.
    std::string describe(const Launcher& launcher) {
        const std::string variants =
            table("Variant", launcher.variants, [&](const Variant& variant) { return variant_row(variant); });
        const std::string members[] = {quote(launcher.name),
                                       variants,
                                       "0x" + hexadecimal(launcher.digest()),
                                       table("Tuned", launcher.tuned, tuned_row)};
        std::string name = fresh("launcher");
        text += concat("constexpr Launcher ", name, '{', join(members, ", "), "};\n\n");
        return name;
    }

    void link(const std::vector<std::string>& described) {
        const std::string launchers =
            table("const Launcher*", described, [](const std::string& one) { return '&' + one; });
        const std::string platforms = table("Platform", set_.platforms, [](const Toolchain* target) {
            return platform_row(target->about, target->about.architecture);
        });
        const std::string name = fresh("set");
        text += concat("constinit LinkedSet ",
                       name,
                       '{',
                       platforms,
                       ", ",
                       launchers,
                       "};\nCUBEX_DETAIL_LINK_SET(",
                       name,
                       ")\n\n");
    }

private:
    // A unity build may put several sets in one file.
    std::string fresh(const char* stem) { return concat(prefix_, stem, count_++); }

    // Returns what initialises a span of it. Equal tables are written once.
    template <class Items, class Row> std::string table(const char* type, const Items& items, const Row& row) {
        if (items.empty()) return "{}";
        const std::string rows = join(items, ",\n    ", row);
        std::string& name = written_[rows];
        if (name.empty()) text += concat("constexpr ", type, ' ', name = fresh("table"), "[] = {\n    ", rows, "};\n");
        return name;
    }

    // Returns what initialises a span of them. Equal bytes are stored once.
    std::string embed(const std::string& bytes) {
        if (bytes.empty()) return "{}";
        std::string& code = contents_.code;
        const auto [at, is_new] = embedded_.try_emplace(bytes, code.size());
        if (is_new) {
            code += bytes;
            code.resize((code.size() + code_alignment - 1) / code_alignment * code_alignment);
        }
        return concat('{', contents_.symbol, " + ", at->second, ", ", bytes.size(), '}');
    }

    // Returns the runtime's Code.
    std::string code_row(const Image& image) {
        if (image.symbol.empty()) {
            if (!image.bundle) return concat('{', quote(image.entry), ", ", embed(image.code), '}');
            return concat('{',
                          quote(image.entry),
                          ", ",
                          embed(image.bundle->packed),
                          ", {",
                          image.bundle->bytes,
                          ", ",
                          image.first,
                          ", ",
                          image.code.size(),
                          "}}");
        }
        if (std::ranges::count(contents_.objects, &image.code) == 0) {
            contents_.objects.push_back(&image.code);
            symbols += concat("extern \"C\" cubex::detail::CubeFunction ", image.symbol, ";\n");
        }
        return concat("{.run_cubes = ", image.symbol, '}');
    }

    std::string image_row(const Image& image) {
        // In this order, since each may write a table.
        const std::string members[] = {platform_row(image.toolchain->about, image.architecture),
                                       concat(image.features),
                                       concat(image.shared_bytes),
                                       concat(image.block.bytes),
                                       concat(image.local_bytes),
                                       concat(image.frame_bytes),
                                       table("Field", image.block.fields, field_row),
                                       code_row(image.original != nullptr ? *image.original : image),
                                       embed(image.constants),
                                       concat(image.registers),
                                       concat(image.row_units),
                                       truth(image.is_early)};
        return concat('{', join(members, ", "), '}');
    }

    // Returns the name of the function. Equal ones are written once.
    std::string plan_of(const Variant& variant, const std::vector<std::string>& steps) {
        if (variant.plan.body.empty()) return "nullptr";
        const std::string body = emit_plan(variant.kernel, variant.plan, steps);
        std::string& name = written_[body];
        if (name.empty())
            text += concat("const char* ", name = fresh("plan"), "([[maybe_unused]] Plan& plan) {\n", body, "}\n");
        return name;
    }

    std::string variant_row(const Variant& variant) {
        const Kernel& kernel = variant.kernel;
        std::vector<std::string> steps;
        steps.reserve(variant.steps.size());
        for (const Launcher& step : variant.steps) steps.push_back(describe(step));

        const std::string plan = plan_of(variant, steps);

        // In this order, since each may write a table.
        const std::string parts[] = {
            table("Parameter", kernel.parameters, [&](const Parameter& one) { return parameter_row(kernel, one); }),
            table("Image", variant.images, [&](const Image& image) { return image_row(image); }),
            table("Message",
                  variant.messages,
                  [](const Message& one) { return concat('{', quote(one.text), ", ", quote(one.types), '}'); }),
            plan,
            table("const Launcher*", steps, [](const std::string& step) { return '&' + step; })};
        constexpr const char* geometries[] = {"units", "cubes", "caller", "steps"};
        return concat('{',
                      quote(kernel.name),
                      ", Geometry::",
                      geometries[static_cast<int>(kernel.geometry)],
                      ", {",
                      join(kernel.cube, ", "),
                      "}, ",
                      kernel.plane,
                      ", ",
                      index_bits(variant),
                      ", ",
                      truth(variant.counts_units),
                      ", ",
                      join(parts, ", "),
                      ", ",
                      kernel.cluster,
                      ", TensorCores::",
                      tensor_cores_of(kernel),
                      ", ",
                      truth(kernel.passes_on()),
                      ", ",
                      kernel.flags >> joining_shift,
                      ", ",
                      truth(kernel.sizes_shared),
                      ", ",
                      truth(std::ranges::any_of(kernel.parameters, &Parameter::is_list)),
                      ", ",
                      kernel.syncs_grid ? std::max(kernel.resident, 1U) : 0,
                      '}');
    }

    Contents& contents_;
    const KernelSet& set_;
    std::string prefix_;
    std::map<std::string, std::string> written_;
    std::unordered_map<std::string_view, std::size_t> embedded_;
    u32 count_ = 0;
};

std::string definition(const KernelSet& set, const Launcher& launcher, const std::string& described) {
    const Kernel& kernel = launcher.variants[0].kernel;
    const std::vector<std::string> types = host_signature(kernel, set.named_types);
    std::string text = concat("void ", launcher.name, "(const cubex::Stream& stream");
    for (std::size_t i = 0; i < types.size(); ++i) text += concat(", ", types[i], " a", i);

    const std::size_t sizes =
        types.size() - static_cast<std::size_t>(std::ranges::count(kernel.declared(), 0U, &Parameter::index));
    std::size_t next = sizes;
    std::string arguments = join(kernel.declared(), ", ", [&](const Parameter& parameter) {
        if (parameter.index == 0) ++next;
        if (parameter.is_list) return concat("cubex::detail::Items(a", next - 1, ").argument()");
        return concat("cubex::detail::",
                      parameter.is_memory() ? "" : "scalar_",
                      "argument(a",
                      next - 1,
                      parameter.count != 0 ? concat('[', parameter.index, ']') : "",
                      ')');
    });
    if (kernel.is_indirect())
        arguments += concat(arguments.empty() ? "" : ", ", "cubex::detail::argument(a0.counts())");
    text += concat(") {\n    cubex::detail::launch(stream, cubex::detail::", described, ", {", arguments, '}');
    for (std::size_t i = 0; i < sizes; ++i) text += concat(", a", i, i == 0 && kernel.is_indirect() ? ".most()" : "");
    return text + ");\n}\n\n";
}

}  // namespace

Bodies emit_bodies(const KernelSet& set, const std::string& header_name) {
    Bodies bodies{{}, {concat("cubex_", set.name, "_code")}};
    Contents& contents = bodies.contents;
    Tables tables(contents, set);
    std::string functions;
    std::vector<std::string> described;
    for (const Launcher& launcher : set.launchers) {
        described.push_back(tables.describe(launcher));
        functions += definition(set, launcher, described.back());
    }
    const std::string addresses =
        join(described, ", ", [](const std::string& name) { return "&cubex::detail::" + name; });
    if (set.is_built_in) {
        functions += concat("extern const cubex::detail::Launcher* const launchers[] = {", addresses, "};\n\n");
    } else {
        tables.link(described);
    }
    functions += concat("void warm_up(const cubex::Device& device, std::string_view launcher) {\n",
                        "    cubex::detail::warm_up(device, {",
                        addresses,
                        "}, launcher);\n}\n\n");

    contents.code.resize(std::max(contents.code.size(), code_alignment));
    // Meson's unity files include this one by a path that ninja does not take for the generator's output. They would be
    // rebuilt one run late, and launch the new code by the old tables.
    const std::string own = concat('<', set.name, ".cubex.cpp>");
    const std::string guard = concat("CUBEX_BODIES_OF_", set.name, '\n');
    bodies.source = concat("// Generated by cubex.\n#ifndef ",
                           guard,
                           "#define ",
                           guard,
                           "// So that a unity build knows that it depends on this file.\n#if __has_include(",
                           own,
                           ")\n#include ",
                           own,
                           "\n#endif\n\n#include \"",
                           header_name,
                           "\"\n\n#include <cubex/runtime/launch.hpp>\n\n",
                           tables.symbols,
                           "extern \"C\" const unsigned char ",
                           contents.symbol,
                           '[',
                           contents.code.size(),
                           "];\n\n",
                           "namespace cubex::detail {\nnamespace {\n\nusing std::bit_cast;\n\n",
                           begin_exact_floats,
                           tables.text,
                           end_exact_floats,
                           "}  // namespace\n}  // namespace cubex::detail\n\nnamespace ",
                           set.name,
                           " {\n\n",
                           functions,
                           "}  // namespace ",
                           set.name,
                           "\n#endif\n");
    return bodies;
}

}  // namespace cubex::detail::gen
