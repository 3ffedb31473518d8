// Has the Vulkan device's driver compile every pipeline of the library, and says what is missing, spills or is slow.
//
// usage: pipelines [--no-spills] [--missing] [--all] [PART_OF_A_NAME...]
#include <cstdio>
#include <ctime>
#include <set>

#include "common/device_state.hpp"
#include "common/launch/fit.hpp"
#include "common/launch/images.hpp"
#include "common/launch/linked_sets.hpp"
#include "elsewhere/statistics.hpp"

using namespace cubex;
using namespace cubex::detail;

namespace {

constexpr double most_seconds = 2;
constexpr u32 some_shared_bytes = 16 << 10;

// Each driver has its own names. Adreno's counts the instructions that store to a unit's own memory.
u64 statistic(std::initializer_list<const char*> names) {
    u64 sum = 0;
    for (const char* name : names) sum += test::statistics::latest[name];
    return sum;
}

class Survey {
public:
    Survey(const Device& device, std::set<std::string> words)
        : device_(Internals::state(device).open()), words_(std::move(words)) {
        refuses_spills_ = words_.erase("--no-spills") != 0;
        compiles_ = words_.erase("--missing") == 0;
        shows_all_ = words_.erase("--all") != 0;
    }

    void take(const Launcher& overload) {
        const std::string_view name = overload.name;
        if (!words_.empty() &&
            std::ranges::none_of(words_, [&](const std::string& part) { return name.find(part) != name.npos; }))
            return;
        ++overloads_;
        Objection object(true);
        if (const Variant* last = general_variant(overload); last != nullptr && !fits(*last, object)) {
            const bool lacks_type = needs_f64(*last) && !device_.adapter.properties.features.f64;
            ++(lacks_type ? of_other_types_ : missing_);
            if (lacks_type) for_f64_ += concat(' ', name);
            if (!lacks_type) std::printf("missing: %s: %s\n", last->name, object.words().c_str());
        }
        if (compiles_) compile(overload);
    }

    int finish() const {
        std::printf("%d overloads, of which %d are missing and %d need f64, which the device lacks:%s\n",
                    overloads_,
                    missing_,
                    of_other_types_,
                    for_f64_.c_str());
        bool passes = verdict("no overload is missing", overloads_ > 0 && missing_ == 0);
        if (!compiles_) return passes ? 0 : 1;
        std::printf("%zu pipelines, of which %d spill and %d are slow; the slowest took %.2f s\n",
                    seen_.size(),
                    spilling_,
                    slow_,
                    slowest_);
        passes &= verdict("no pipeline takes over 2 s", slow_ == 0);
        if (refuses_spills_) passes &= verdict("no pipeline spills", spilling_ == 0);
        return passes ? 0 : 1;
    }

private:
    [[nodiscard]] bool verdict(const char* claim, bool holds) const {
        std::printf("%s: %s on %s\n", holds ? "PASS" : "FAIL", claim, device_.adapter.name.c_str());
        return holds;
    }

    bool fits(const Variant& variant, Objection& object) const {
        const Image* image = nullptr;
        return fits_device(device_.adapter, variant, image, object) &&
               std::ranges::all_of(variant.steps,
                                   [&](const Launcher* step) { return fits(*general_variant(*step), object); });
    }

    [[nodiscard]] bool is_for_vulkan(const Variant& variant) const {
        if (variant.geometry == Geometry::steps)
            return std::ranges::all_of(variant.steps,
                                       [&](const Launcher* step) { return general_variant(*step) != nullptr; });
        return std::ranges::any_of(variant.images,
                                   [&](const Image& image) { return is_for(device_.adapter, image.platform); });
    }

    // The last, which takes the calls that all others pass over. The forms of one tile kernel count as one.
    [[nodiscard]] const Variant* general_variant(const Launcher& launcher) const {
        const Variant* last = nullptr;
        for (const Variant& variant : launcher.variants) {
            if (is_for_vulkan(variant)) last = &variant;
        }
        return last;
    }

    [[nodiscard]] bool needs_f64(const Variant& variant) const {
        return std::ranges::any_of(variant.steps,
                                   [&](const Launcher* step) { return needs_f64(*general_variant(*step)); }) ||
               std::ranges::any_of(variant.images,
                                   [](const Image& image) { return (image.features & feature_f64) != 0; });
    }

    void compile(const Launcher& launcher) {
        for (const Variant& variant : launcher.variants) {
            Objection silent(false);
            const Image* image = nullptr;
            if (!fits_device(device_.adapter, variant, image, silent)) continue;
            for (const Launcher* step : variant.steps) compile(*step);
            if (image != nullptr && seen_.emplace(image->code.bytes.data(), image->code.unpacked.first).second)
                compile(variant, *image);
        }
    }

    void compile(const Variant& variant, const Image& image) {
        const std::clock_t start = std::clock();
        device_.programs.find(device_,
                              variant,
                              image,
                              {variant.cube[0], variant.cube[1], variant.cube[2]},
                              image.shared_bytes + some_shared_bytes);
        const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
        const u64 spills = statistic({"Spilled VGPRs", "Spills", "Spill Count", "STP Count"});
        const u64 instructions = statistic({"Instructions", "Instruction Count", "Instrs"});
        slowest_ = std::max(slowest_, seconds);
        slow_ += seconds > most_seconds ? 1 : 0;
        spilling_ += spills != 0 ? 1 : 0;
        if (!shows_all_ && spills == 0 && seconds <= most_seconds) return;
        std::printf("%s: %s, %s instructions, %s spills, %.2f s\n",
                    seconds > most_seconds ? "slow"
                    : spills != 0          ? "spills"
                                           : "fine",
                    variant.name,
                    std::to_string(instructions).c_str(),
                    std::to_string(spills).c_str(),
                    seconds);
        std::fflush(stdout);
    }

    OpenDevice& device_;
    std::set<std::string> words_;
    std::set<std::pair<const unsigned char*, u64>> seen_;
    std::string for_f64_;
    bool refuses_spills_, compiles_, shows_all_;
    int overloads_ = 0, missing_ = 0, of_other_types_ = 0, spilling_ = 0, slow_ = 0;
    double slowest_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
    const Device own = Device::open("vulkan");
    const std::set<std::string> words(argv + 1, argv + argc);
    const Device device = words.contains("--missing") ? own : test::statistics::on(own);
    std::printf("%s, %s\n", device.name().c_str(), device.properties().driver.c_str());
    Survey survey(device, words);
    for (const LinkedSet* set = latest_set(); set != nullptr; set = set->next) {
        for (const Launcher* overload : set->launchers) survey.take(*overload);
    }
    return survey.finish();
} catch (const std::exception& error) {
    std::printf("FAIL: %s\n", error.what());
    return 1;
}
