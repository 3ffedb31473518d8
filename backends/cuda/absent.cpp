// What a build without CUDA has in place of its interop.
#include <cubex/interop/cuda.hpp>

#include "common/backend.hpp"

namespace cubex {

namespace {

[[noreturn]] void refuse_cuda() { detail::fail(ErrorCode::no_device, {detail::cuda::about.list().problem}); }

}  // namespace

Stream adopt_cuda_stream(const Device& /*device*/, CUstream_st* /*stream*/) { refuse_cuda(); }
CUctx_st* cuda_context(const Device& /*device*/) { refuse_cuda(); }
CUstream_st* cuda_stream(const Stream& /*stream*/) { refuse_cuda(); }
CUevent_st* cuda_event(const Event& /*event*/) { refuse_cuda(); }

}  // namespace cubex
