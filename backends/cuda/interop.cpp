// The caller's own stream, and handles for the caller.
#include <cubex/interop/cuda.hpp>

#include "common/memory/adopt.hpp"
#include "common/streams/event.hpp"
#include "cuda/context.hpp"

namespace cubex {
namespace detail::cuda {
namespace {

// The caller may destroy or capture the stream between any two calls, so the end of each command is marked at once.
class AdoptedQueue final : public StreamQueue {
public:
    AdoptedQueue(OpenDevice& device, const Primary& primary, CUstream stream)
        : StreamQueue(primary, stream), device_(device), last_(std::make_shared<EventMark>(primary, false)) {}

    SharedMark mark(bool timed) override {
        if (timed) return StreamQueue::mark(true);
        const std::scoped_lock lock(mutex_);
        return last_;
    }

    Keep* keep() override {
        const Capture now = capture();
        if (now.status == CU_STREAM_CAPTURE_STATUS_NONE) return nullptr;
        if (now.status != CU_STREAM_CAPTURE_STATUS_ACTIVE)
            context.gpu.check(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "joining a capture");
        // What earlier captures kept. This may ask for a mark, so it comes before the lock.
        device_.pool.sweep();
        const std::scoped_lock lock(mutex_);
        if (keep_ == nullptr || capture_id_ != now.id) {
            keep_ = keep_for(now.graph);
            capture_id_ = now.id;
        }
        return keep_;
    }

private:
    struct Capture {
        CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
        cuuint64_t id = 0;
        CUgraph graph = nullptr;
    };

    [[nodiscard]] Capture capture() const {
        Capture now;
        context.gpu.check(
            Current(context)->get_capture_info(handle, &now.status, &now.id, &now.graph, nullptr, nullptr),
            "asking whether a stream is captured");
        return now;
    }

    // It ends when the graph does, with all its copies and their launches.
    Keep* keep_for(CUgraph graph) {
        const auto keep = std::make_shared<Keep>(device_.owner.handle());
        const Relaxed cuda(context);
        CUuserObject object = nullptr;
        const CUhostFn end = [](void* kept) { static_cast<Keep*>(kept)->ended = true; };
        context.gpu.check(cuda->cuUserObjectCreate(&object, keep.get(), end, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC),
                          "joining a capture");
        device_.pool.lend(keep);
        const CUresult result = cuda->cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE);
        if (result != CUDA_SUCCESS) cuda->cuUserObjectRelease(object, 1);
        context.gpu.check(result, "joining a capture");
        return keep.get();
    }

    void queued(CUresult result, const char* action) override {
        context.gpu.check(result, action);
        if (capture().status != CU_STREAM_CAPTURE_STATUS_NONE) return;
        const std::scoped_lock lock(mutex_);
        if (last_.use_count() != 1) last_ = std::make_shared<EventMark>(context, false);
        last_->record(handle);
    }

    OpenDevice& device_;
    std::mutex mutex_;
    std::shared_ptr<EventMark> last_;
    Keep* keep_ = nullptr;
    cuuint64_t capture_id_ = 0;
};

const Primary& primary(const OpenDevice& device) { return static_cast<const CudaContext&>(*device.context).primary; }

}  // namespace
}  // namespace detail::cuda

Stream adopt_cuda_stream(const Device& device, CUstream_st* stream) {
    detail::OpenDevice& open = detail::open_as(device, Backend::cuda);
    const detail::cuda::Primary& primary = detail::cuda::primary(open);
    if (stream == CU_STREAM_PER_THREAD)
        detail::fail(ErrorCode::invalid_argument, {"cannot adopt the per-thread stream, which is not one stream"});
    CUcontext owner = nullptr;
    primary.gpu.check(detail::cuda::Relaxed(primary)->cuStreamGetCtx(stream, &owner), "adopting a stream");
    if (owner != primary.handle) {
        detail::fail(ErrorCode::invalid_argument,
                     {"cannot adopt a stream on ", open.adapter.label(), ": it is not of that GPU's primary context"});
    }
    return open.streams.open(std::make_shared<detail::cuda::AdoptedQueue>(open, primary, stream),
                             detail::StreamState::Kind::adopted);
}

CUctx_st* cuda_context(const Device& device) {
    return detail::cuda::primary(detail::open_as(device, Backend::cuda)).handle;
}

CUstream_st* cuda_stream(const Stream& stream) {
    const detail::StreamState& state = detail::Internals::state(stream);
    detail::require_backend(state.device.adapter, Backend::cuda);
    if (state.only_records())
        detail::fail(ErrorCode::invalid_argument, {"the stream of Device::record has no CUDA stream behind it"});
    return static_cast<const detail::cuda::StreamQueue&>(*state.queue).handle;
}

CUevent_st* cuda_event(const Event& event) {
    const detail::EventState* const state = detail::Internals::state(event);
    if (state == nullptr) return nullptr;
    detail::require_backend(state->stream->device.adapter, Backend::cuda);
    return static_cast<const detail::cuda::EventMark&>(*state->mark).handle;
}

}  // namespace cubex
