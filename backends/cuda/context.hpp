// A CUDA device in use: its memory and its modules.
#pragma once
#include "cuda/queue.hpp"

namespace cubex::detail::cuda {

class CudaContext final : public Context {
public:
    explicit CudaContext(const Gpu& gpu);
    ~CudaContext() override;

    std::shared_ptr<Queue> make_queue() override { return std::make_shared<OwnQueue>(primary); }
    std::unique_ptr<Allocation> allocate(u64 bytes, Placement placement) override;
    std::unique_ptr<Allocation> adopt(const void* first, u64 bytes) override;
    u64 reserved_bytes() override;
    void trim() override;
    std::unique_ptr<Program> load(const Variant& variant, const Image& image, const Code& code, Triple dim) override;
    std::unique_ptr<Allocation> record(const Issue& issue) override { return record_graph(primary, issue); }

    const Primary primary;

private:
    class Memory;

    const Gpu& gpu_;
    // It has no work but allocations and releases, so that waiting for one of those takes no time.
    OwnQueue memory_queue_;
    CUmemoryPool pool_ = nullptr;  // cubex's own, where the GPU has pools
};

}  // namespace cubex::detail::cuda
