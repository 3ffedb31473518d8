// The same stencil over several processes, each with a band of rows. cubex has no transport of its own: the halos go
// through pinned memory, which suits any MPI and any device.
#include "heat/band.hpp"
#include "heat/job.hpp"
#include "mpi_ranks.hpp"

namespace {

// Joins every rank's part on the first.
template <class T>
std::vector<T> gather(const std::vector<T>& part, const std::vector<int>& starts, MPI_Datatype type) {
    std::vector<int> counts(starts.size() - 1);
    for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = starts[i + 1] - starts[i];
    std::vector<T> whole(Place(MPI_COMM_WORLD).rank == 0 ? static_cast<std::size_t>(starts.back()) : 0);
    MPI_Gatherv(part.data(),
        static_cast<int>(part.size()),
        type,
        whole.data(),
        counts.data(),
        starts.data(),
        type,
        0,
        MPI_COMM_WORLD);
    return whole;
}

void run(const Job& job, Place place) {
    const std::size_t size = job.size;
    const auto first_row = [&](int rank) {
        return size * static_cast<std::size_t>(rank) / static_cast<std::size_t>(place.ranks);
    };
    const std::size_t rows = first_row(place.rank + 1) - first_row(place.rank);
    if (rows == 0)
        throw std::runtime_error("there are more ranks than the " + std::to_string(size) + " rows of --size");

    const cubex::Device device = own_device();
    const cubex::Stream& stream = device.stream();
    Band band(stream, size, first_row(place.rank), rows);
    cubex::PinnedBuffer<float> edges = device.allocate_pinned<float>(2 * size);
    cubex::PinnedBuffer<float> halos = device.allocate_pinned<float>(2 * size);
    stream.fill(halos, 0);
    const int above = place.rank == 0 ? MPI_PROC_NULL : place.rank - 1;
    const int below = place.rank + 1 == place.ranks ? MPI_PROC_NULL : place.rank + 1;
    const auto shift = [count = static_cast<int>(size)](const float* edge, int to, float* halo, int from) {
        MPI_Sendrecv(edge, count, MPI_FLOAT, to, 0, halo, count, MPI_FLOAT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    };

    Progress progress(job.steps);
    for (std::size_t done = 1; done <= job.steps; ++done) {
        stream.copy(band.row(1), edges.view(0, size));
        stream.copy(band.row(rows), edges.view(size, size));
        stream.synchronize();  // which also ends the last step's reading of the halos
        shift(&edges[0], above, &halos[size], below);
        shift(&edges[size], below, &halos[0], above);
        stream.copy(halos.view(0, size), band.row(0));
        stream.copy(halos.view(size, size), band.row(rows + 1));
        band.step(stream);
        if (place.rank == 0) progress.show(done);
    }

    std::vector<int> starts;
    for (int rank = 0; rank <= place.ranks; ++rank) starts.push_back(static_cast<int>(first_row(rank) * size));
    const std::vector<float> cells = gather(band.cells().download(), starts, MPI_FLOAT);
    const std::vector<unsigned> pixels = gather(band.pixels(stream), starts, MPI_UNSIGNED);
    if (place.rank == 0) job.finish(cells, pixels);
}

}  // namespace

int main(int argc, char** argv) {
    with_mpi(argc, argv, [&](Place place) { run(Job(argc, argv), place); });
}
