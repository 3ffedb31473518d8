// Where a check says what was wrong.
#pragma once
#include "common/errors.hpp"

namespace cubex::detail {

// The first try of a launch listens to nothing, and so builds no text.
class Objection {
public:
    explicit Objection(bool listening) : listening_(listening) {}

    // Returns false, for the check to return.
    bool operator()(std::initializer_list<Piece> pieces) {
        if (listening_) words_ = concat(pieces);
        return false;
    }
    [[nodiscard]] bool listening() const { return listening_; }
    [[nodiscard]] const std::string& words() const { return words_; }

private:
    bool listening_;
    std::string words_;
};

}  // namespace cubex::detail
