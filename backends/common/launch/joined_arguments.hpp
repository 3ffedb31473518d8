// The arguments of one call as a variant from joined_axes takes them.
#pragma once
#include <cubex/runtime/launch.hpp>
#include <vector>

namespace cubex::detail {

class JoinedArguments {
public:
    // They last until it is asked about another way of joining. Tensors whose shapes disagree stay as they were given,
    // so that the variant's own message names the caller's axes.
    std::span<const Argument> of(const Variant& variant, std::span<const Argument> given) {
        if (variant.joining == 0) return given;
        if (variant.joining != joining_) make(variant, given);
        return arguments_.empty() ? given : arguments_;
    }

private:
    void make(const Variant& variant, std::span<const Argument> given);
    template <std::size_t count> void join(const Variant& variant, std::span<const Argument> given);

    u32 joining_ = 0;
    u32 axis_ = 0;
    std::vector<Argument> arguments_;
    std::vector<std::size_t> numbers_;  // the extents and strides of each tensor
};

}  // namespace cubex::detail
