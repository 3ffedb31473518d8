// Launchers once their kernels are compiled.
#pragma once
#include <cubex/ir/tuning.hpp>

#include "ir/kernel.hpp"
#include "targets/toolchain.hpp"

namespace cubex::detail::gen {

inline constexpr std::size_t code_alignment = 16;

struct Launcher;

struct Variant {
    Kernel kernel;
    Function plan;
    bool counts_units = false;
    std::vector<Message> messages;
    std::vector<Image> images;
    std::vector<Launcher> steps;  // as the kernel's are

    Variant() = default;
    Variant(Variant&&) noexcept = default;
};

// One overload of a generated function, or what one launch in steps may run.
struct Launcher {
    std::string name;
    std::vector<Variant> variants;
    std::map<TuningKey, std::string> tuned{};
    std::vector<const Toolchain*> runs_on{};
    std::vector<const Toolchain*> lacks{};  // targets that it was meant for

    // Of the user's kernels, of which the generator may have made several variants each.
    [[nodiscard]] u64 digest() const {
        Digest sum;
        u64 last = 0;
        for (const Variant& variant : variants) {
            if (variant.kernel.digest != last) sum.add(last = variant.kernel.digest);
        }
        return sum.value();
    }
};

// Calls `visit(variant, is_step)` for every variant, each before those of its steps.
template <class Launchers, class Visit>
void for_each_variant(Launchers& launchers, const Visit& visit, bool are_steps = false) {
    for (auto& launcher : launchers) {
        for (auto& variant : launcher.variants) {
            visit(variant, are_steps);
            for_each_variant(variant.steps, visit, true);
        }
    }
}

// How the header names a struct or an enum.
struct NamedType {
    const TypeInfo* type;
    std::string name;
    std::string header;
};

struct KernelSet {
    std::string name;
    std::vector<NamedType> named_types;
    std::vector<Launcher> launchers;
    std::vector<const Toolchain*>
        platforms{};           // the real targets that it has code for, and none of its launchers lacks
    bool is_built_in = false;  // whether it is the runtime's own
};

}  // namespace cubex::detail::gen
