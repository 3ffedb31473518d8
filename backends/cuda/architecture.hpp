// Which cubins and PTX one of NVIDIA's GPUs runs. It needs no header of CUDA's.
#pragma once
#include "common/backend.hpp"

namespace cubex::detail::cuda {

// 12.8 for 12080.
inline std::string show_version(u32 version) { return concat(version / 1000, '.', version % 1000 / 10); }

class NvidiaAdapter : public Adapter {
public:
    NvidiaAdapter() { backend = Backend::cuda; }

    [[nodiscard]] bool runs(const Platform& platform) const override;

    // A cubin needs a driver of its toolkit's major version, and PTX one of its minor version too.
    bool suits_driver(const Platform& platform, Objection& object) const override;

    [[nodiscard]] std::string lack_of_code(const Variant& variant) const override;
};

}  // namespace cubex::detail::cuda
