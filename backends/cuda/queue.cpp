#include "cuda/queue.hpp"

namespace cubex::detail::cuda {
namespace {

struct Executable final : Allocation {
    explicit Executable(const Primary& primary) : context(primary) {}
    ~Executable() override {
        if (handle != nullptr) Relaxed(context)->cuGraphExecDestroy(handle);
    }

    const Primary& context;
    CUgraphExec handle = nullptr;
};

}  // namespace

EventMark::EventMark(const Primary& context, bool timed) : context_(context) {
    context.gpu.check(Relaxed(context)->cuEventCreate(&handle, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING),
                      "making an event");
}

void EventMark::record(CUstream stream) {
    context_.gpu.check(Current(context_)->cuEventRecord(handle, stream), "recording an event");
}

bool EventMark::passed() noexcept { return Relaxed(context_)->cuEventQuery(handle) != CUDA_ERROR_NOT_READY; }

void EventMark::wait() { context_.gpu.check(Relaxed(context_)->cuEventSynchronize(handle), "queued work"); }

double EventMark::seconds_since(Mark& start) {
    float milliseconds = 0;
    context_.gpu.check(
        Relaxed(context_)->cuEventElapsedTime(&milliseconds, static_cast<EventMark&>(start).handle, handle),
        "reading a time");
    return milliseconds / 1e3;
}

void StreamQueue::dispatch(const Dispatch& work) {
    const auto& kernel = static_cast<const Kernel&>(work.program);
    std::size_t bytes = work.block.size();
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER,
                     const_cast<std::byte*>(work.block.data()),
                     CU_LAUNCH_PARAM_BUFFER_SIZE,
                     &bytes,
                     CU_LAUNCH_PARAM_END};
    void* fields[max_argument_bytes / sizeof(u32)];
    std::ranges::transform(kernel.field_offsets, fields, [&](u16 offset) {
        return const_cast<std::byte*>(&work.block[offset]);
    });
    const bool by_field = !kernel.field_offsets.empty();
    void** const apart = by_field ? fields : nullptr;
    void** const together = by_field || bytes == 0 ? nullptr : extra;
    const auto launch = [&](const Api& api) {
        const Triple& count = work.count;
        const Triple& dim = work.dim;
        // The plain call takes less of the host's time.
        if (kernel.attributes.empty())
            return api.cuLaunchKernel(kernel.function,
                                      count[0],
                                      count[1],
                                      count[2],
                                      dim[0],
                                      dim[1],
                                      dim[2],
                                      work.shared_bytes,
                                      handle,
                                      apart,
                                      together);
        const CUlaunchConfig how{count[0],
                                 count[1],
                                 count[2],
                                 dim[0],
                                 dim[1],
                                 dim[2],
                                 work.shared_bytes,
                                 handle,
                                 const_cast<CUlaunchAttribute*>(kernel.attributes.data()),
                                 static_cast<unsigned>(kernel.attributes.size())};
        return api.cuLaunchKernelEx(&how, kernel.function, apart, together);
    };
    // Recent drivers take the context from the stream, and entering it would cost a tenth of the launch.
    const bool names_context = handle != nullptr && handle != CU_STREAM_LEGACY;
    CUresult result = names_context ? launch(context.gpu.api) : CUDA_ERROR_INVALID_CONTEXT;
    if (result == CUDA_ERROR_INVALID_CONTEXT || result == CUDA_ERROR_INVALID_HANDLE)
        result = launch(Current(context).api);
    queued(result, "queueing a kernel");
}

void StreamQueue::copy(Region source, Region destination) {
    queued(Current(context)->cuMemcpyAsync(address_of(destination), address_of(source), source.bytes, handle),
           "a copy");
}

void StreamQueue::fill(Region destination, u32 word) {
    queued(Current(context)->cuMemsetD32Async(address_of(destination), word, destination.bytes / 4, handle), "a fill");
}

void StreamQueue::replay(const Allocation& recording, const Issue& /*commands*/) {
    queued(Current(context)->cuGraphLaunch(static_cast<const Executable&>(recording).handle, handle), "a replay");
}

SharedMark StreamQueue::mark(bool timed) {
    auto event = std::make_shared<EventMark>(context, timed);
    event->record(handle);
    return event;
}

void StreamQueue::wait(Mark& mark) {
    context.gpu.check(Current(context)->cuStreamWaitEvent(handle, static_cast<EventMark&>(mark).handle, 0),
                      "waiting for an event");
}

void StreamQueue::finish() { context.gpu.check(Relaxed(context)->cuStreamSynchronize(handle), "queued work"); }

OwnQueue::OwnQueue(const Primary& primary) : StreamQueue(primary, nullptr) {
    context.gpu.check(Relaxed(context)->cuStreamCreate(&handle, CU_STREAM_NON_BLOCKING), "making a stream");
}

OwnQueue::~OwnQueue() {
    const Relaxed cuda(context);
    cuda->cuStreamSynchronize(handle);
    cuda->cuStreamDestroy(handle);
}

std::unique_ptr<Allocation> record_graph(const Primary& context, const Issue& issue) {
    const Relaxed cuda(context);
    OwnQueue queue(context);
    context.gpu.check(cuda->cuStreamBeginCapture(queue.handle, CU_STREAM_CAPTURE_MODE_RELAXED), "starting a graph");
    CUgraph graph = nullptr;
    try {
        issue(queue);
    } catch (...) {
        if (cuda->cuStreamEndCapture(queue.handle, &graph) == CUDA_SUCCESS) cuda->cuGraphDestroy(graph);
        throw;
    }
    context.gpu.check(cuda->cuStreamEndCapture(queue.handle, &graph), "ending a graph");
    const std::unique_ptr<CUgraph_st, decltype(cuda->cuGraphDestroy)> captured(graph, cuda->cuGraphDestroy);

    auto executable = std::make_unique<Executable>(context);
    CUgraphExec made = nullptr;
    context.gpu.check(cuda->cuGraphInstantiateWithFlags(&made, graph, 0), "making a graph");
    executable->handle = made;
    return executable;
}

}  // namespace cubex::detail::cuda
