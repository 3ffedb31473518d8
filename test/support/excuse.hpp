// Skipping a whole suite. A SKIP would not do: inside a CHECK it counts as a failure.
#pragma once
#include <string>

namespace test {

/// As a static, it has `reason` asked before any case runs. Unless the answer is empty, all are skipped for it.
struct Excuse {
    explicit Excuse(std::string (*reason)());
};

}  // namespace test
