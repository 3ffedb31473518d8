// Skipping a suite, or a case. A SKIP would not do: inside a CHECK it counts as a failure.
#pragma once
#include <string>

namespace test {

/// As a static, it has `reason` asked before any case runs. Unless the answer is empty, all are skipped for it.
struct Excuse {
    explicit Excuse(std::string (*reason)());
};

/// As a static, it is asked about the message of each exception that no case expected. A case that fails only by ones
/// that it accepts is skipped.
struct Pardon {
    explicit Pardon(bool (*accepts)(const std::string& message));
};

}  // namespace test
