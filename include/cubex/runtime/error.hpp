// The one exception type of the runtime.
#pragma once
#include <cubex/ir/elements.hpp>
#include <stdexcept>
#include <string>

namespace cubex {

/// The kind of failure that an `Error` reports.
enum class ErrorCode : u8 {
    no_device,         ///< no driver, or no device of the name asked for
    invalid_argument,  ///< a mistake in the call, which did nothing
    no_code,           ///< the program holds no code that this device can run
    no_variant,        ///< there is code for the device, but no variant takes these arguments
    out_of_memory,     ///< also a size that overflows, or passes the device's limit
    kernel_failed,     ///< a kernel's own report, such as a failed assertion; the device stays usable
    device_fault,      ///< the driver reported a failure, such as a lost device or a kernel that trapped
};

/// The exception that the runtime, launchers and prebuilt operations throw. `what()` says what went wrong.
class Error : public std::runtime_error {
public:
    /// An error of that kind, with that message.
    Error(ErrorCode code, const std::string& message);

    /// The kind of failure.
    [[nodiscard]] ErrorCode code() const noexcept { return code_; }

private:
    ErrorCode code_;
};

}  // namespace cubex
