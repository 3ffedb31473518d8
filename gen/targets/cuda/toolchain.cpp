#include <sstream>

#include "ir/text.hpp"
#include "targets/cuda/emit.hpp"
#include "targets/cuda/lowering.hpp"
#include "targets/cuda/nvrtc.hpp"
#include "targets/toolchain.hpp"

namespace cubex::detail::gen::cuda {

namespace {

// The number that stands just before `words` in what ptxas said.
std::string number_before(const std::string& notes, std::string_view words) {
    const std::size_t end = notes.find(words);
    if (end == std::string::npos) return "-";
    const std::size_t first = notes.find_last_not_of("0123456789", end - 1) + 1;
    return notes.substr(first, end - first);
}

// Registers that do not fit go to the stack, and so does an array whose index is not a constant.
std::string loss_in(const std::string& notes) {
    std::istringstream lines(notes);
    for (std::string note; std::getline(lines, note);) {
        const bool spills = note.find(" bytes stack frame") != std::string::npos &&
                            note.find(" 0 bytes stack frame") == std::string::npos;
        if (spills || note.find("Performance Loss") != std::string::npos) return "ptxas says: " + note;
    }
    return {};
}

class Nvrtc final : public Toolchain {
public:
    using Toolchain::Toolchain;

private:
    [[nodiscard]] std::vector<tiling::Machine> machines() const override {
        return Architecture(static_cast<int>(about.architecture), about.exact).machines(about.name);
    }

    [[nodiscard]] std::vector<Image> make_images(const Request& request) const override {
        const auto number = static_cast<int>(about.architecture);
        const Lowered lowered = lower(request, Architecture(number, about.exact));
        Image image = image_of(lowered);
        image.source = emit_cuda(request.kernel, lowered, image.block, number);
        return {image};
    }

    [[nodiscard]] std::string compiler_of(const Image& image, const HostCompiler& /*host*/) const override {
        return cuda_compiler_identity(image.source, about.name);
    }

    void compile(Image& image, const HostCompiler& /*host*/, const Staging& /*staging*/) const override {
        image.code = compile_cuda(image.source, about.name, image.notes);
    }

    [[nodiscard]] Costs costs_of(const Image& image) const override {
        return {number_before(image.notes, " registers,"),
                number_before(image.notes, " bytes spill stores"),
                number_before(image.notes, " bytes stack frame"),
                loss_in(image.notes)};
    }
};

std::unique_ptr<Toolchain> open(const std::string& name, const std::vector<std::string>& /*all*/) {
    const bool is_ptx = name.starts_with("compute_");
    if (!is_ptx && !name.starts_with("sm_")) return nullptr;
    std::string digits = name.substr(name.find('_') + 1);
    const bool exact = digits.ends_with('a');
    // PTX for a family would be taken for PTX that runs on any later GPU.
    if (exact || (digits.ends_with('f') && !is_ptx)) digits.pop_back();
    if (digits.size() < 2 || digits.size() > 3 || digits.find_first_not_of("0123456789") != std::string::npos)
        return nullptr;

    const int number = std::stoi(digits);
    return std::make_unique<Nvrtc>(
        Toolchain::Description{.backend = "cuda",
                               .name = name,
                               .architecture = static_cast<u32>(number),
                               .exact = exact,
                               .portable = is_ptx,
                               .toolkit = cuda_version(),
                               // A cubin before PTX, and the newest first.
                               .rank = (is_ptx ? 2000 : 0) - 2 * number - (exact ? 1 : 0),
                               .left_out_by = number == 90 && exact ? export_not_for_cuda : export_not_for_other_cuda,
                               .source_suffix = concat('.', name, ".cu"),
                               .is_device = true});
}

}  // namespace

const Family family{"sm_XX for a cubin, and compute_XX for PTX", ".cu", open};

}  // namespace cubex::detail::gen::cuda
