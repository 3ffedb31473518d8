#include <cubex/ir/formula.hpp>
#include <mutex>

#include "host/interpreter.hpp"
#include "ir/errors.hpp"
#include "passes/passes.hpp"
#include "passes/pipeline.hpp"

namespace cubex::detail {

struct Formula::Lowered {
    gen::Tree tree;
    gen::Function function{};
};

Formula::Formula(const Token* kernel) {
    // The passes keep their polyfills and their texts for the whole process.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    const auto lowered = std::make_shared<Lowered>(Lowered{gen::parse(kernel)});
    try {
        gen::Kernel read = gen::read_kernel({&lowered->tree, 0}, "evaluate");
        gen::expand_gradients(read);
        lowered->function = gen::lower_formula(read);
    } catch (const gen::UserError& error) {
        throw std::invalid_argument("cubex: in evaluate: " + gen::spell(error));
    }
    lowered_ = lowered;
}

void Formula::run(std::initializer_list<Given> arguments) const { gen::interpret(lowered_->function, arguments); }

}  // namespace cubex::detail
