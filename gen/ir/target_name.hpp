// A target as the command line names it.
#pragma once
#include <cubex/ir/contract.hpp>
#include <optional>
#include <string>

namespace cubex::detail::gen {

struct TargetName {
    ImageFormat format;
    int architecture;  // as in Image
    std::string text;

    [[nodiscard]] bool is_cuda() const { return format <= ImageFormat::ptx; }
    friend bool operator==(const TargetName&, const TargetName&) = default;

    static std::optional<TargetName> parse(const std::string& text);
};

}  // namespace cubex::detail::gen
