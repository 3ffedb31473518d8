#include <algorithm>
#include <cubex/ir/geometry.hpp>

#include "config.hpp"
#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "targets/cpu/emit.hpp"
#include "targets/cpu/lowering.hpp"
#include "targets/cpu/rows.hpp"
#include "targets/toolchain.hpp"

namespace cubex::detail::gen::cpu {

namespace {

// By CpuLevel.
constexpr const char* level_names[] = {"cpu", "avx2", "avx512"};
// For testing the code of AVX-512 on a processor without it.
constexpr const char* widened_name = "avx2x16";

// Of a kernel's source. It keeps the compiler's time in proportion.
constexpr std::size_t most_optimised_lines = 12'000;

// Few processors lack AVX2, so where there is code for that, theirs is not worth much time or space.
bool is_seldom_run(const Toolchain::Description& about) { return (about.left_out_by & export_for_speed) != 0; }

std::vector<std::string> flags_for(const Image& image, const HostCompiler& host) {
    std::vector<std::string> flags = host.linking_flags();
    // The passes leave little for -O2 to gain, and on a long kernel g++ takes up to ten times as long with it.
    flags.insert(flags.end(),
                 {"-std=c++20",
                  "-O1",
                  "-fwrapv",
                  "-fno-exceptions",
                  "-fno-strict-aliasing",
                  "-ffp-contract=off",
                  "-fno-math-errno",
                  "-fno-trapping-math",
                  "-w",
                  "-DCUBEX_ENTRY=" + image.symbol,
                  CUBEX_CPU_FLAGS});
    if (has_line_directives(image.source)) flags.emplace_back("-gdwarf");
    const auto level = static_cast<CpuLevel>(image.architecture);
    const bool is_x86 = host.defines("__x86_64__");
    if (level != CpuLevel::baseline && !is_x86) {
        throw UserError(concat("--targets has ",
                               level_names[image.architecture],
                               ", and the C++ compiler is not for x86-64. Leave it out: cpu serves any processor"));
    }
    if (!host.defines("__clang__")) {
        // For Windows g++ aligns the stack to only 16 bytes, and yet spills wider registers as if they were aligned.
        if (level != CpuLevel::baseline && host.format() == ObjectFormat::coff)
            flags.emplace_back("-Wa,-muse-unaligned-vector-move");
        // Otherwise a call on a path that is seldom taken keeps every vector out of the registers.
        flags.insert(flags.end(), {"-fcaller-saves", "-fipa-ra"});
        // A twentieth less code.
        flags.insert(flags.end(), {"-fcse-follow-jumps", "-frerun-cse-after-loop"});
        // These two take quadratic time or worse over many bounds checks, and over many loops.
        flags.insert(flags.end(), {"-fno-tree-reassoc", "-fno-thread-jumps", "-Wno-psabi"});
    }
    if (count_code_lines(image.source) > most_optimised_lines || is_seldom_run(image.toolchain->about))
        flags.emplace_back("-Og");
    if (image.toolchain->about.name == widened_name) flags.emplace_back("-DCUBEX_16_LANES");
    if (level == CpuLevel::avx2) flags.emplace_back("-march=x86-64-v3");
    if (level == CpuLevel::avx512) flags.insert(flags.end(), {"-march=x86-64-v4", "-mprefer-vector-width=512"});
    return flags;
}

class Native final : public Toolchain {
public:
    using Toolchain::Toolchain;

private:
    [[nodiscard]] std::vector<tiling::Machine> machines() const override {
        return {{.name = about.backend,
                 .flags = export_for_none & ~export_not_for_cpu,
                 .is_serial = true,
                 .shared_bytes = cpu_shared_bytes}};
    }

    [[nodiscard]] std::vector<Image> make_images(const Request& request) const override {
        // Every level with vectors has the same source.
        const bool is_made = !is_seldom_run(about) && !request.earlier.empty() &&
                             !request.earlier.back().symbol.empty() &&
                             !is_seldom_run(request.earlier.back().toolchain->about);
        Image image = is_made ? request.earlier.back() : make_image(request);
        image.toolchain = this;
        image.architecture = about.architecture;
        image.symbol =
            concat("cubex_", request.set_name.size(), request.set_name, '_', request.kernel.name, '_', about.name);
        return {image};
    }

    [[nodiscard]] Image make_image(const Request& given) const {
        const std::optional<Kernel> flat = in_rows(given.kernel);
        const Request request{flat ? *flat : given.kernel, given.messages, given.earlier, given.set_name, given.trace};
        const Lowered lowered = lower(request, Processor(request.kernel, !is_seldom_run(about)));
        Image image = image_of(lowered);
        CpuModule module = emit_cpu(request.kernel, lowered.function, image.block, image.shared_bytes);
        image.source = std::move(module.source);
        image.frame_bytes = module.frame_bytes;
        image.row_units = flat ? flat->cube[0] : 0;
        return image;
    }

    [[nodiscard]] std::string compiler_of(const Image& image, const HostCompiler& host) const override {
        return host.identity(flags_for(image, host));
    }

    void compile(Image& image, const HostCompiler& host, const Staging& staging) const override {
        image.code = host.compile(image.source, flags_for(image, host), staging);
    }

    [[nodiscard]] Costs costs_of(const Image& image) const override { return {.stack = concat(image.frame_bytes)}; }
};

std::unique_ptr<Toolchain> open(const std::string& name, const std::vector<std::string>& all) {
    const auto level =
        static_cast<u32>(std::ranges::find(level_names, name == widened_name ? level_names[1] : name) - level_names);
    if (level == std::size(level_names)) return nullptr;
    const bool is_spare = level == 0 && std::ranges::count(all, level_names[1]) != 0;
    return std::make_unique<Native>(
        Toolchain::Description{.backend = "cpu",
                               .name = name,
                               .architecture = level,
                               .exact = false,
                               .portable = false,
                               .toolkit = 0,
                               .rank = -static_cast<int>(level),
                               .left_out_by = export_not_for_cpu | (is_spare ? u64{export_for_speed} : 0),
                               .source_suffix = concat('.', name, ".cpp"),
                               .is_device = true});
}

}  // namespace

const Family family{"cpu for any processor, and avx2 and avx512 for those that have them", ".cpp", open};

}  // namespace cubex::detail::gen::cpu
