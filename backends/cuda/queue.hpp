// CUDA's streams, events and graphs.
#pragma once
#include "cuda/primary.hpp"

namespace cubex::detail::cuda {

struct Kernel : Program {
    explicit Kernel(const Primary& primary) : context(primary) {}

    void map_tensor(const Argument& tensor, Box box, std::byte* place) const override;

    const Primary& context;
    CUfunction function = nullptr;
    std::vector<CUlaunchAttribute> attributes;
    // Only if the driver must be handed each field on its own: in a cooperative launch, or since it pads before a
    // tensor map.
    std::vector<u16> field_offsets;
};

class EventMark final : public Mark {
public:
    EventMark(const Primary& context, bool timed);
    ~EventMark() override { Relaxed(context_)->cuEventDestroy(handle); }

    void record(CUstream stream);
    bool passed() noexcept override;
    void wait() override;
    double seconds_since(Mark& start) override;

    CUevent handle = nullptr;

private:
    const Primary& context_;
};

// It does not own its stream.
class StreamQueue : public Queue {
public:
    StreamQueue(const Primary& primary, CUstream stream) : context(primary), handle(stream) {}

    void dispatch(const Dispatch& work) override;
    void copy(Region source, Region destination) override;
    void fill(Region destination, u32 word) override;
    void replay(const Allocation& recording, const Issue& commands) override;
    SharedMark mark(bool timed) override;
    void wait(Mark& mark) override;
    void finish() override;

    const Primary& context;
    CUstream handle;

private:
    // Follows each command.
    virtual void queued(CUresult result, const char* action) { context.gpu.check(result, action); }
};

class OwnQueue final : public StreamQueue {
public:
    explicit OwnQueue(const Primary& primary);
    ~OwnQueue() override;
};

std::unique_ptr<Allocation> record_graph(const Primary& context, const Issue& issue);

}  // namespace cubex::detail::cuda
