// The queue of a stream that runs nothing.
#pragma once
#include "common/memory/keep.hpp"

namespace cubex::detail {

class RecordingQueue : public Queue {
public:
    Keep* keep() override = 0;

private:
    // The common code refuses these before they get here.
    SharedMark mark(bool /*timed*/) final { return nullptr; }
    void wait(Mark& /*mark*/) final {}
    void finish() final {}
};

}  // namespace cubex::detail
