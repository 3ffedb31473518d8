#include "vulkan/modules.hpp"

#include <cstring>
#include <cubex/ir/spirv.hpp>

namespace cubex::detail::vulkan {
namespace {

// The runtime is built without SPIR-V's headers.
constexpr u32 op_extension = 10;
constexpr u32 op_execution_mode = 16;
constexpr u32 op_capability = 17;
constexpr u32 capability_rounding_to_even = 4467;
constexpr u32 mode_rounding_to_even = 4462;
constexpr u32 mode_uniform_planes = 4421;
constexpr u32 mode_maximal_reconvergence = 6023;

class Decoder {
public:
    explicit Decoder(std::span<const unsigned char> code) : rest_(code) {}

    [[nodiscard]] bool has_more() const { return !rest_.empty(); }

    u64 number() {
        u64 value = 0;
        for (int shift = 0;; shift += 7) {
            const u64 byte = rest_.front();
            rest_ = rest_.subspan(1);
            value |= (byte & 0x7F) << shift;
            if (byte < 0x80) return value;
        }
    }

    u32 operand() {
        const u64 coded = number();
        const auto value = static_cast<u32>(coded / 4);
        switch (static_cast<Coded>(coded % 4)) {
            case Coded::plain: return value;
            case Coded::recent: return mark_ - value;
            case Coded::ahead: return mark_ += value;
            default: return mark_ -= value;
        }
    }

private:
    std::span<const unsigned char> rest_;
    u32 mark_ = 0;
};

// Changes the operands of an instruction to suit the device, and says whether it stays.
bool adapt(const Gpu& gpu, u32 op, std::vector<u32>& operands) {
    const u32 features = gpu.capabilities.features;
    if (op == op_capability) return gpu.sets_rounding || operands[0] != capability_rounding_to_even;
    if (op == op_execution_mode && operands[1] == mode_rounding_to_even) return gpu.sets_rounding;
    if ((features & feature_divergent_planes) != 0) return true;

    if (op == op_execution_mode && operands[1] == mode_maximal_reconvergence) {
        operands[1] = mode_uniform_planes;
    } else if (op == op_extension &&
               std::strcmp(reinterpret_cast<const char*>(operands.data()), "SPV_KHR_maximal_reconvergence") == 0) {
        constexpr char lesser[] = "SPV_KHR_subgroup_uniform_control_flow";
        operands.assign((sizeof lesser + 3) / 4, 0);
        std::memcpy(operands.data(), lesser, sizeof lesser);
    } else {
        return true;
    }
    return (features & feature_uniform_planes) != 0;
}

}  // namespace

std::vector<u32> module_for(const Gpu& gpu, std::span<const unsigned char> code) {
    Decoder decoder(code);
    std::vector<u32> words;
    words.reserve(code.size());
    while (words.size() < spirv_header_words) words.push_back(static_cast<u32>(decoder.number()));
    for (std::vector<u32> operands; decoder.has_more();) {
        const auto op = static_cast<u32>(decoder.number());
        operands.resize(decoder.number());
        for (u32& operand : operands) operand = decoder.operand();
        if (!adapt(gpu, op, operands)) continue;
        words.push_back(static_cast<u32>(operands.size() + 1) << 16 | op);
        words.insert(words.end(), operands.begin(), operands.end());
    }
    return words;
}

}  // namespace cubex::detail::vulkan
