#include "targets/toolchain.hpp"
#include "targets/sim/emit.hpp"
#include "targets/sim/passes.hpp"

namespace cubex::detail::gen::sim {

namespace {

class Simulated final : public Toolchain {
public:
    using Toolchain::Toolchain;

private:
    // It runs the oracle, and the forms that are made for the other targets.
    [[nodiscard]] std::vector<tiling::Machine> machines() const override { return {}; }

    [[nodiscard]] std::vector<Image> make_images(const Request& request) const override {
        const Kernel& kernel = request.kernel;
        // Any other target has made these checks.
        if (request.earlier.empty()) check_device(kernel);
        const Function lowered = lower_simulated_matrices(kernel.device, kernel);
        Encoded encoded = emit_sim(kernel, prepare_simulation(lowered, kernel.flags), request.messages);

        // CUBEX_SIM_TARGET chooses by the targets that lack it.
        u32 lacking = kernel.flags & export_for_none;
        if (kernel.cluster > 1 || kernel.syncs_grid ||
            contains(kernel.device.body, [](const Inst& inst) { return is_asynchronous(inst.op); }))
            lacking |= export_not_for_vulkan | export_not_for_cpu;
        return {{.toolchain = this,
                 .architecture = lacking,
                 .block = std::move(encoded.block),
                 .code = std::move(encoded.code)}};
    }
};

std::unique_ptr<Toolchain> open(const std::string& name, const std::vector<std::string>& /*all*/) {
    if (name != "sim") return nullptr;
    return std::make_unique<Simulated>(Toolchain::Description{.backend = "sim",
                                                              .name = name,
                                                              .architecture = 0,
                                                              .exact = false,
                                                              .portable = true,
                                                              .toolkit = 0,
                                                              .rank = 0,
                                                              .left_out_by = 0,
                                                              .source_suffix = "",
                                                              .is_device = false});
}

}  // namespace

const Family family{"sim for the simulator", "", open};

}  // namespace cubex::detail::gen::sim
