#include "driver/variants.hpp"

#include "driver/images.hpp"
#include "driver/names.hpp"
#include "ir/text.hpp"
#include "launchers/launcher.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

std::vector<Slot> last_strides(const Variant& variant) {
    std::vector<Slot> strides;
    if (variant.images.empty() || (variant.kernel.flags & export_strided) != 0) return strides;
    for (const ArgumentBlock::Field& field : variant.images[0].block.fields) {
        const Slot slot = field.slot;
        if (slot.source == Source::stride && slot.index + 1U == variant.kernel.parameters[slot.parameter].type->count)
            strides.push_back(slot);
    }
    return strides;
}

class Maker {
public:
    explicit Maker(const Options& options) : images(options) {}

    // A stride that only the launch knows costs a register for each access in flight. So a kernel that has such last
    // strides comes with a twin for the usual call, in which they are all 1.
    void add_variants(const Exported& exported, const std::string& name, std::vector<Variant>& variants) {
        Kernel kernel = read(exported, name, {});
        if (kernel.tiling) return add_forms(std::move(kernel), variants);
        Variant general = make_variant(std::move(kernel));
        const std::vector<Slot> strides = last_strides(general);
        if (!strides.empty())
            variants.push_back(
                make_variant(read({exported.tree, exported.flags | export_for_speed}, name + "_dense", strides)));
        variants.push_back(std::move(general));
    }

    void add_forms(Kernel kernel, std::vector<Variant>& variants) {
        const std::string name = kernel.name;
        for (Kernel& form : in_kernel(name, [&] { return images.forms_of(std::move(kernel)); }))
            variants.push_back(make_variant(std::move(form)));
    }

    Variant make_variant(Kernel whole) {
        if (whole.is_gated() && whole.geometry != Geometry::steps) stop_at_gate(whole);
        Variant variant;
        variant.kernel = std::move(whole);
        const Kernel& kernel = variant.kernel;
        const std::string& name = kernel.name;
        in_kernel(name, [&] {
            for (const Parameter& parameter : kernel.parameters) check_name(parameter.name, "the parameter");
            images.lower(variant);
        });
        for (const std::vector<Exported>& kernels : kernel.steps) {
            Launcher step{concat(name, "_step", variant.steps.size()), {}};
            for (std::size_t i = 0; i < kernels.size(); ++i)
                add_variants(kernels[i], concat(step.name, '_', i), step.variants);
            variant.steps.push_back(std::move(step));
        }
        return variant;
    }

    ImageMaker images;

private:
    static Kernel read(const Exported& exported, const std::string& name, const std::vector<Slot>& unit_strides) {
        return in_kernel(name, [&] {
            Kernel kernel = read_kernel(exported, name);
            expand_gradients(kernel);
            require_mappable_tensors(kernel);
            if (kernel.is_indirect()) count_indirectly(kernel);
            if (!unit_strides.empty()) fix_strides(kernel, unit_strides);
            return kernel;
        });
    }
};

// To C++, a usize and a u64 make the same overload.
std::string canonical(std::vector<std::string> signature) {
    for (std::string& type : signature) {
        for (const auto& [alias, same] : {std::pair{"std::size_t", "cubex::u64"}, {"std::ptrdiff_t", "cubex::i64"}}) {
            if (const std::size_t at = type.find(alias); at != std::string::npos)
                type.replace(at, std::string_view(alias).size(), same);
        }
    }
    return join(signature, ",");
}

}  // namespace

std::vector<Launcher> make_overloads(const std::string& name, const std::vector<Exported>& kernels,
                                     const std::vector<NamedType>& named_types, const Options& options) {
    Maker maker(options);
    std::vector<Launcher> overloads;
    std::map<std::string, std::size_t> by_signature;
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        const std::string variant_name = concat(name, '_', i);
        std::vector<Variant> made;
        maker.add_variants(kernels[i], variant_name, made);
        const std::string signature =
            canonical(in_kernel(variant_name, [&] { return host_signature(made[0].kernel, named_types); }));
        const auto [at, added] = by_signature.try_emplace(signature, overloads.size());
        if (added) overloads.push_back({name, {}});
        for (Variant& variant : made) overloads[at->second].variants.push_back(std::move(variant));
    }
    for (Launcher& overload : overloads) maker.images.require_code(overload);
    return overloads;
}

Launcher make_launcher(const std::string& name, std::vector<Kernel> kernels, const Options& options) {
    Maker maker(options);
    Launcher launcher{name, {}};
    for (Kernel& kernel : kernels) {
        kernel.tiling ? maker.add_forms(std::move(kernel), launcher.variants)
                      : launcher.variants.push_back(maker.make_variant(std::move(kernel)));
    }
    maker.images.require_code(launcher);
    return launcher;
}

}  // namespace cubex::detail::gen
