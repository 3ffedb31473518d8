#include "cuda/context.hpp"

#include <utility>

#include "common/errors.hpp"

namespace cubex::detail::cuda {
namespace {

// More than this much dynamic shared memory must be asked for.
constexpr u32 default_shared_bytes = 48 * 1024;

struct Module final : Kernel {
    using Kernel::Kernel;
    ~Module() override {
        if (handle != nullptr) Relaxed(context)->cuModuleUnload(handle);
    }

    CUmodule handle = nullptr;
};

}  // namespace

class CudaContext::Memory final : public Allocation {
public:
    explicit Memory(const CudaContext& owner) : owner_(owner) {}
    ~Memory() override {
        if (address == 0) return;
        const Relaxed cuda(owner_.primary);
        if (host != nullptr) {
            cuda->cuMemFreeHost(host);
        } else if (owner_.pool_ != nullptr) {
            cuda->cuMemFreeAsync(address, owner_.memory_queue_.handle);
        } else {
            cuda->cuMemFree(address);
        }
    }

private:
    const CudaContext& owner_;
};

CudaContext::CudaContext(const Gpu& gpu) : primary(gpu), gpu_(gpu), memory_queue_(primary) {
    if (!gpu.has_memory_pools) return;
    const Relaxed cuda(primary);
    CUmemPoolProps kind{};  // NOLINT(bugprone-invalid-enum-default-initialization)
    kind.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    kind.location.id = gpu.device;
    gpu.check(cuda->cuMemPoolCreate(&pool_, &kind), "making a memory pool");
    // Or it would give its spare memory back at every synchronisation.
    cuuint64_t kept = ~cuuint64_t{0};
    cuda->cuMemPoolSetAttribute(pool_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept);
}

CudaContext::~CudaContext() {
    const Relaxed cuda(primary);
    cuda->cuStreamSynchronize(memory_queue_.handle);
    if (pool_ != nullptr) cuda->cuMemPoolDestroy(pool_);
}

std::unique_ptr<Allocation> CudaContext::allocate(u64 bytes, Placement placement) {
    auto memory = std::make_unique<Memory>(*this);
    const Relaxed cuda(primary);
    void* host = nullptr;
    CUdeviceptr address = 0;
    CUresult result = CUDA_SUCCESS;
    if (placement == Placement::pinned) {
        result = cuda->cuMemHostAlloc(&host, bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
        // With unified addressing, which every 64-bit process has, it has one address for both.
        address = reinterpret_cast<CUdeviceptr>(host);
    } else if (pool_ != nullptr) {
        result = cuda->cuMemAllocFromPoolAsync(&address, bytes, pool_, memory_queue_.handle);
    } else {
        result = cuda->cuMemAlloc(&address, bytes);
    }
    if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
    gpu_.check(result, "an allocation");
    memory->address = address;
    memory->host = static_cast<std::byte*>(host);
    if (host == nullptr) memory_queue_.finish();
    return memory;
}

std::unique_ptr<Allocation> CudaContext::adopt(const void* first, u64 bytes) {
    const auto refuse = [&](const std::string& why) {
        fail(ErrorCode::invalid_argument, {"cannot adopt ", bytes, " bytes on ", gpu_.label(), ": ", why});
    };
    const auto given = reinterpret_cast<CUdeviceptr>(first);
    unsigned type = 0;
    unsigned managed = 0;
    int ordinal = 0;
    CUdeviceptr address = 0;
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                   CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
    void* answers[] = {&type, &managed, &ordinal, &address};
    // Unlike its singular, this succeeds for a pointer that CUDA does not know, and gives zeros.
    const auto ask = [&](CUdeviceptr pointer) {
        type = 0;
        gpu_.check(Relaxed(primary)->cuPointerGetAttributes(std::size(asked), asked, answers, pointer),
                   "asking of a pointer");
        return type != 0;
    };
    const bool has_end = ask(given + bytes - 1);
    if (!ask(given) || address == 0) refuse("the pointer is not to device, managed or mapped memory");
    if (!has_end) refuse("they pass the end of the memory");
    if (type == CU_MEMORYTYPE_DEVICE && managed == 0 && !std::cmp_equal(ordinal, gpu_.index))
        refuse(concat("they lie on cuda:", ordinal));

    auto memory = std::make_unique<Allocation>();
    memory->address = address;
    if (type == CU_MEMORYTYPE_HOST) memory->host = static_cast<std::byte*>(const_cast<void*>(first));
    return memory;
}

u64 CudaContext::reserved_bytes() {
    cuuint64_t bytes = 0;
    if (pool_ != nullptr) Relaxed(primary)->cuMemPoolGetAttribute(pool_, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &bytes);
    return bytes;
}

void CudaContext::trim() {
    if (pool_ == nullptr) return;
    memory_queue_.finish();
    gpu_.check(Relaxed(primary)->cuMemPoolTrimTo(pool_, 0), "trimming the pool");
}

std::unique_ptr<Program> CudaContext::load(const Variant& variant, const Image& image, const Code& code,
                                           Triple /*dim*/) {
    auto module = std::make_unique<Module>(primary);
    const Relaxed cuda(primary);
    CUmodule handle = nullptr;
    gpu_.check(cuda->cuModuleLoadData(&handle, code.bytes.data()), "loading a module");
    module->handle = handle;
    gpu_.check(cuda->cuModuleGetFunction(&module->function, handle, code.entry), "finding the entry point");

    for (const Field& field : image.fields) {
        if (image.fields[0].source == Source::tensor_map || variant.together != 0)
            module->field_offsets.push_back(field.offset);
    }
    if (image.is_early) {
        module->attributes.push_back(
            {CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, {}, {.programmaticStreamSerializationAllowed = 1}});
    }
    if (variant.together != 0) module->attributes.push_back({CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {}, {.cooperative = 1}});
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

std::unique_ptr<Context> Gpu::open() { return std::make_unique<CudaContext>(*this); }

}  // namespace cubex::detail::cuda
