// A kernel of one unit, which the host can run.
#pragma once
#include <cubex/ir/tree.hpp>
#include <memory>

namespace cubex::detail {

class Formula {
public:
    // The bytes of a Scalar, or the first element of a buffer and its length in scalars or records.
    struct Given {
        const void* first;
        std::size_t length;
    };

    // Throws std::invalid_argument for a mistake that only the generator can see.
    explicit Formula(const Token* kernel);

    // One for each parameter. It may be called from any thread.
    void run(std::initializer_list<Given> arguments) const;

private:
    struct Lowered;
    std::shared_ptr<const Lowered> lowered_;
};

}  // namespace cubex::detail
