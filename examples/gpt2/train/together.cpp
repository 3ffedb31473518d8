// Trains on a device for each MPI rank. NCCL adds up the gradients if each has a CUDA device of its own, and else MPI.
#include <algorithm>

#include "gpt2/train/ranks.hpp"
#include "mpi_ranks.hpp"

#ifdef HAS_NCCL
#include <cubex/interop/cuda.hpp>

#include "nccl_check.hpp"
#endif

namespace {

// Through pinned memory, which suits any MPI and any device.
void link_by_mpi(gpt2::Ranks& ranks) {
    constexpr std::size_t piece = 1 << 24;
    const auto host = std::make_shared<cubex::PinnedBuffer<float>>(ranks.device.allocate_pinned<float>(piece));
    ranks.link = "MPI";
    ranks.add_up = [host, stream = ranks.device.stream()](const cubex::View<float>& values) {
        for (std::size_t first = 0; first < values.size(); first += piece) {
            const std::size_t count = std::min(values.size() - first, std::size_t{piece});
            stream.copy(values.view(first, count), host->view(0, count));
            stream.synchronize();
            MPI_Allreduce(MPI_IN_PLACE, &(*host)[0], static_cast<int>(count), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
            stream.copy(host->view(0, count), values.view(first, count));
        }
    };
}

#ifdef HAS_NCCL
// NCCL refuses two ranks on one GPU.
bool suits_nccl(const gpt2::Ranks& ranks) {
    const auto is_cuda = [](const cubex::Device& device) { return device.backend() == cubex::Backend::cuda; };
    const std::vector<cubex::Device> all = cubex::Device::all();
    const auto gpus = std::getenv("CUBEX_DEVICE") == nullptr ? std::ranges::count_if(all, is_cuda) : 1;
    int suits = place_on_machine().rank < gpus && is_cuda(ranks.device) ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &suits, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    return suits != 0;
}

void link_by_nccl(gpt2::Ranks& ranks) {
    // One GPU cannot reach the pool of another, so NCCL must pass through buffers of its own.
    setenv("NCCL_P2P_DIRECT_DISABLE", "1", 0);
    ncclUniqueId id{};
    if (ranks.rank == 0) check(ncclGetUniqueId(&id));
    MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
    const cubex::Stream stream = ranks.device.stream();
    // NCCL takes the device that is current for CUDA's runtime.
    const cubex::Buffer<float> probe = stream.allocate<float>(1);
    stream.synchronize();
    cudaPointerAttributes where{};
    if (cudaPointerGetAttributes(&where, cubex::cuda_pointer(stream, probe)) != cudaSuccess ||
        cudaSetDevice(where.device) != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(cudaGetLastError()));
    ncclComm_t made = nullptr;
    check(ncclCommInitRank(&made, static_cast<int>(ranks.count), id, static_cast<int>(ranks.rank)));
    ranks.link = "NCCL";
    ranks.add_up = [stream, link = std::shared_ptr<ncclComm>(made, ncclCommAbort)](const cubex::View<float>& values) {
        float* const first = cubex::cuda_pointer(stream, values);
        check(ncclAllReduce(first, first, values.size(), ncclFloat, ncclSum, link.get(), cubex::cuda_stream(stream)));
    };
}
#endif

}  // namespace

int main(int argc, char** argv) {
    with_mpi(argc, argv, [&](Place place) {
        gpt2::Ranks ranks{own_device(), static_cast<std::size_t>(place.rank), static_cast<std::size_t>(place.ranks)};
#ifdef HAS_NCCL
        if (suits_nccl(ranks)) link_by_nccl(ranks);
#endif
        if (ranks.link.empty()) link_by_mpi(ranks);
        gpt2::train(argc, argv, ranks);
    });
}
