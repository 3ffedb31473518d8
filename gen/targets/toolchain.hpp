// All that a target gives the generator.
#pragma once
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ir/kernel.hpp"
#include "passes/pipeline.hpp"
#include "passes/tiles/form.hpp"
#include "platform/host_compiler.hpp"
#include "targets/arguments.hpp"

namespace cubex::detail::gen {

class Toolchain;

// The code of several images, compressed together since they have much in common.
struct Bundle {
    std::string packed;
    std::size_t bytes;
};

// One variant compiled for one kind of device.
struct Image {
    const Toolchain* toolchain;
    u32 architecture;  // as the runtime's Platform has it
    ArgumentBlock block;
    u32 shared_bytes = 0;
    u32 features = 0;
    u32 local_bytes = 0;
    u32 registers = 0;
    u32 row_units = 0;
    bool is_early = false;
    u64 frame_bytes = 0;
    std::string source{};     // for a compiler, or only for reading
    std::string code{};       // left empty for `compile` to make
    std::string symbol{};     // if the code is an object file, the CubeFunction that it defines
    std::string notes{};      // what the compiler said
    std::string constants{};  // what the code finds at Source::constants
    std::vector<std::string> report{};

    // The driver sets these.
    std::string entry{};                     // the kernel's name within the code
    const Image* original = nullptr;         // an earlier image whose code serves for this one too
    std::shared_ptr<const Bundle> bundle{};  // if its code is compressed
    std::size_t first = 0;                   // where it lies in that, once unpacked
};

// For the report. Each is a number, or "-".
struct Costs {
    std::string registers = "-";
    std::string spilled = "-";
    std::string stack = "-";
    std::string loss{};  // the compiler's words, if it has spilled or lost speed
};

struct Request {
    const Kernel& kernel;
    std::vector<Message>& messages;
    std::span<const Image> earlier;  // the kernel's images for other targets
    const std::string& set_name;
    std::FILE* trace;  // for --print-ir, or null
};

// One name of --targets.
class Toolchain {
public:
    // No member has a default, so a target that leaves one out does not compile.
    struct Description {
        // These are the runtime's Platform.
        const char* backend;
        std::string name;
        u32 architecture;
        bool exact;
        bool portable;
        u32 toolkit;

        int rank;         // a launch takes the first image that runs, and the lowest of a back end comes first
        u64 left_out_by;  // the ExportFlags of kernels that are not for it
        std::string source_suffix;  // of the file for reading
        bool is_device;             // or else it only checks kernels: it comes last, and has no costs
    };

    explicit Toolchain(Description described) : about(std::move(described)) {}
    virtual ~Toolchain() = default;

    // The kinds of device for which a kernel of tiles is lowered.
    [[nodiscard]] virtual std::vector<tiling::Machine> machines() const = 0;

    // The best first. Throws Unsupported if the target cannot run the kernel.
    [[nodiscard]] virtual std::vector<Image> make_images(const Request& request) const = 0;

    // These two are for an image that has no code yet, and are called from many threads. The first gives all that
    // decides the code, but for the source.
    [[nodiscard]] virtual std::string compiler_of(const Image& /*image*/, const HostCompiler& /*host*/) const {
        return {};
    }
    virtual void compile(Image& /*image*/, const HostCompiler& /*host*/, const Staging& /*staging*/) const {}

    [[nodiscard]] virtual Costs costs_of(const Image& /*image*/) const { return {}; }

    const Description about;

protected:
    [[nodiscard]] Lowered lower(const Request& request, const Lowering& lowering) const;

    // With all that it takes from the passes.
    [[nodiscard]] Image image_of(const Lowered& lowered) const;
};

using Toolchains = std::vector<std::shared_ptr<const Toolchain>>;

// What each folder here defines, as `family`.
struct Family {
    const char* help;       // its names, for --help
    const char* extension;  // of its files for reading

    // Null if the name is not one of its own. `all` is the whole of --targets.
    std::unique_ptr<Toolchain> (*open)(const std::string& name, const std::vector<std::string>& all);
};

#define CUBEX_DECLARE(name)     \
    namespace name {            \
    extern const Family family; \
    }
CUBEX_DETAIL_BACKENDS(CUBEX_DECLARE)
#undef CUBEX_DECLARE

// In the order in which a launch tries their images. Throws UserError for a name that no family knows.
Toolchains open_toolchains(const std::vector<std::string>& names);

// Whether a target may have written it.
bool is_readable_source(const std::filesystem::path& file);

// A line for each family, after that indent.
std::string help_for_targets(const std::string& indent);

}  // namespace cubex::detail::gen
