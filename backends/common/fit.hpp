// Whether a variant can serve a call.
#pragma once
#include "common/backend.hpp"
#include "common/text.hpp"

namespace cubex::detail {

using Sizes = std::array<u64, 3>;

// Where a check says what was wrong. The first try of a launch listens to nothing, and so builds no text.
class Objection {
public:
    explicit Objection(bool listening) : listening_(listening) {}

    // Returns false, for the check to return.
    bool operator()(std::initializer_list<Piece> pieces) {
        if (listening_) words_ = text(pieces);
        return false;
    }
    [[nodiscard]] bool listening() const { return listening_; }
    [[nodiscard]] const std::string& words() const { return words_; }

private:
    bool listening_;
    std::string words_;
};

// Sets `image` to the first that the device can run. A variant of steps has none, and fits if all its launchers can.
bool fits_device(const Adapter& device, const Variant& variant, const Image*& image, Objection& object);

bool fits_cube(const DeviceProperties& device, Sizes dim, Objection& object);

bool fits_arguments(const Variant& variant, std::span<const Argument> arguments, Objection& object);

// No axis of `count` is zero.
bool fits_grid(const Variant& variant, Sizes extent, Sizes count, Sizes dim, Objection& object);

}  // namespace cubex::detail
