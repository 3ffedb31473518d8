// PyTorch in a process of its own, timed as any other contender is.
#pragma once
#include <optional>

#include "support/race.hpp"

namespace peer {

// `request` is a line for torch_peers.py. There is none unless the Python that CUBEX_BENCH_PYTHON names, or else
// python3, has PyTorch and a GPU.
std::optional<bench::Contender> torch(const std::string& request);

}  // namespace peer
