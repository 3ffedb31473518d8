#include "ir/builder.hpp"
#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

constexpr int max_nesting = 16;

class Polyfiller : public Rewriter {
public:
    explicit Polyfiller(const std::function<const Function*(const Inst&)>& find) : find_(find) {}

private:
    Value rewrite(const Inst& old) override {
        if (old.op == Op::input) return inputs_[old.number];
        precise = precise || is_within_precise_;
        const Function* polyfill = find_(old);
        if (polyfill == nullptr) return copy(old);
        if (nesting_ == max_nesting)
            throw InternalError(concat("the polyfill of ", info(old.op).name, " leads back to itself"));

        const Override deeper(nesting_, nesting_ + 1);
        const Override exactly(is_within_precise_, precise);
        const Override given(inputs_, args_of(old));
        const Override own(values_, Values(polyfill->pool.size()));
        rewrite_block(polyfill->body);
        return polyfill->result != nullptr ? get(polyfill->result) : nullptr;
    }

    const std::function<const Function*(const Inst&)>& find_;
    Values inputs_;
    int nesting_ = 0;
    bool is_within_precise_ = false;
};

}  // namespace

Function apply_polyfills(const Function& function, const std::function<const Function*(const Inst&)>& find) {
    return Polyfiller(find).run(function);
}

}  // namespace cubex::detail::gen
