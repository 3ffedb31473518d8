// Where a copy is an ordinary load and store, other work between the two hides the time that the load takes.
#pragma once
#include <utility>
#include <vector>

#include "passes/analyse/ranges.hpp"

namespace cubex::detail::gen {

class CopyLowerer : public RangeRewriter {
public:
    CopyLowerer(const Function& old, bool delays) : RangeRewriter(old), delays_(delays) {}

protected:
    // Is given each copy_async, commit_copies and wait_copies. False if the target has no instruction for it.
    virtual bool emit_natively(const Inst& /*old*/) { return false; }

private:
    void finish_delayed();
    void rewrite_block(const Block& old) override;
    Value rewrite(const Inst& old) override;

    bool delays_;
    std::vector<std::pair<Value, Value>> delayed_;
};

}  // namespace cubex::detail::gen
