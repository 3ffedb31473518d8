// A CUDA device in use: its primary context, which other libraries in the process share, and one stream.
#include "cuda/adapter.hpp"

namespace cubex::detail::cuda {
namespace {

// More than this much dynamic shared memory must be asked for.
constexpr u32 default_shared_bytes = 48 * 1024;

class PrimaryContext {
public:
    explicit PrimaryContext(const Gpu& owner) : gpu(owner) {
        gpu.check(gpu.api.cuDevicePrimaryCtxRetain(&handle, gpu.device), "making a context");
    }
    PrimaryContext(const PrimaryContext&) = delete;
    PrimaryContext& operator=(const PrimaryContext&) = delete;
    ~PrimaryContext() { gpu.api.cuDevicePrimaryCtxRelease(gpu.device); }

    const Gpu& gpu;
    CUcontext handle = nullptr;
};

// Makes a context current for a scope, and leaves the thread as it found it. If that fails, so does the call that
// follows, which is where it is reported.
class Current {
public:
    explicit Current(const PrimaryContext& context) noexcept : api_(context.gpu.api) {
        CUcontext current = nullptr;
        api_.cuCtxGetCurrent(&current);
        pushed_ = current != context.handle && api_.cuCtxPushCurrent(context.handle) == CUDA_SUCCESS;
    }
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current() {
        CUcontext popped = nullptr;
        if (pushed_) api_.cuCtxPopCurrent(&popped);
    }

    const Api* operator->() const { return &api_; }

private:
    const Api& api_;
    bool pushed_ = false;
};

class Memory final : public Allocation {
public:
    Memory(const PrimaryContext& context, CUstream stream) : context_(context), stream_(stream) {}
    ~Memory() override {
        if (address == 0) return;
        const Current cuda(context_);
        if (context_.gpu.stream_ordered_memory) {
            cuda->cuMemFreeAsync(address, stream_);
        } else {
            cuda->cuStreamSynchronize(stream_);
            cuda->cuMemFree(address);
        }
    }

private:
    const PrimaryContext& context_;
    CUstream stream_;
};

class Module final : public Program {
public:
    explicit Module(const PrimaryContext& context) : context_(context) {}
    ~Module() override {
        if (handle != nullptr) Current(context_)->cuModuleUnload(handle);
    }

    CUmodule handle = nullptr;
    CUfunction function = nullptr;
    u32 shared_bytes = 0;

private:
    const PrimaryContext& context_;
};

CUdeviceptr pointer(Region region) { return region.allocation->address + region.offset; }

class CudaQueue final : public Queue {
public:
    explicit CudaQueue(const PrimaryContext& context) : context_(context), gpu_(context.gpu) {
        gpu_.check(Current(context_)->cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING), "making a stream");
    }
    ~CudaQueue() override {
        const Current cuda(context_);
        cuda->cuStreamSynchronize(stream_);
        cuda->cuStreamDestroy(stream_);
    }

    [[nodiscard]] CUstream stream() const { return stream_; }

    void dispatch(const Dispatch& work) override {
        const auto& module = static_cast<const Module&>(work.program);
        std::size_t bytes = work.block.size();
        void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER,
                         const_cast<std::byte*>(work.block.data()),
                         CU_LAUNCH_PARAM_BUFFER_SIZE,
                         &bytes,
                         CU_LAUNCH_PARAM_END};
        gpu_.check(Current(context_)->cuLaunchKernel(module.function,
                                                     work.count[0],
                                                     work.count[1],
                                                     work.count[2],
                                                     work.dim[0],
                                                     work.dim[1],
                                                     work.dim[2],
                                                     module.shared_bytes,
                                                     stream_,
                                                     nullptr,
                                                     bytes == 0 ? nullptr : extra),
                   "queueing a kernel");
    }

    void copy(Region source, Region destination) override {
        gpu_.check(Current(context_)->cuMemcpyDtoDAsync(pointer(destination), pointer(source), source.bytes, stream_),
                   "a copy");
    }

    void clear(Region destination) override {
        gpu_.check(Current(context_)->cuMemsetD32Async(pointer(destination), 0, destination.bytes / 4, stream_),
                   "clearing memory");
    }

    // The caller's memory may be pinned, and then the driver reads it after the call returns.
    void write(Region destination, const void* source) override {
        gpu_.check(Current(context_)->cuMemcpyHtoDAsync(pointer(destination), source, destination.bytes, stream_),
                   "an upload");
        finish();
    }

    void read(Region source, void* destination) override {
        gpu_.check(Current(context_)->cuMemcpyDtoHAsync(destination, pointer(source), source.bytes, stream_),
                   "a download");
        finish();
    }

    void finish() override { gpu_.check(Current(context_)->cuStreamSynchronize(stream_), "queued work"); }

private:
    const PrimaryContext& context_;
    const Gpu& gpu_;
    CUstream stream_ = nullptr;
};

class CudaContext final : public Context {
public:
    explicit CudaContext(const Gpu& gpu) : gpu_(gpu), context_(gpu), queue_(context_) {}

    Queue& queue() override { return queue_; }

    std::unique_ptr<Allocation> allocate(u64 bytes) override {
        auto memory = std::make_unique<Memory>(context_, queue_.stream());
        const Current cuda(context_);
        CUdeviceptr address = 0;
        const CUresult result = gpu_.stream_ordered_memory ? cuda->cuMemAllocAsync(&address, bytes, queue_.stream())
                                                           : cuda->cuMemAlloc(&address, bytes);
        if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
        gpu_.check(result, "an allocation");
        memory->address = address;
        return memory;
    }

    std::unique_ptr<Program> load(const Variant& variant, const Image& image, Triple /*dim*/) override {
        auto module = std::make_unique<Module>(context_);
        const Current cuda(context_);
        CUmodule handle = nullptr;
        gpu_.check(cuda->cuModuleLoadData(&handle, image.code), "loading a module");
        module->handle = handle;
        gpu_.check(cuda->cuModuleGetFunction(&module->function, handle, variant.name), "finding the entry point");

        module->shared_bytes = image.shared_bytes;
        if (image.shared_bytes > default_shared_bytes) {
            gpu_.check(cuda->cuFuncSetAttribute(module->function,
                                                CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                static_cast<int>(image.shared_bytes)),
                       "asking for shared memory");
        }
        int units = 0;
        gpu_.check(cuda->cuFuncGetAttribute(&units, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, module->function),
                   "reading a kernel's limits");
        module->max_cube_units = static_cast<u32>(units);
        return module;
    }

private:
    const Gpu& gpu_;
    PrimaryContext context_;
    CudaQueue queue_;
};

}  // namespace

std::unique_ptr<Context> Gpu::open() { return std::make_unique<CudaContext>(*this); }

}  // namespace cubex::detail::cuda
