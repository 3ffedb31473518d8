// One GPU of the CUDA driver.
#pragma once
#include "cuda/api.hpp"
#include "cuda/architecture.hpp"

namespace cubex::detail::cuda {

class Gpu final : public NvidiaAdapter {
public:
    Gpu(const Api& functions, int ordinal);

    std::unique_ptr<Context> open() override;

    // Throws unless `result` is success.
    void check(CUresult result, const char* action) const;

    const Api api;
    CUdevice device = 0;
    bool has_memory_pools = false;

private:
    [[nodiscard]] u32 attribute(CUdevice_attribute which) const;
};

}  // namespace cubex::detail::cuda
