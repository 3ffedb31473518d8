// What the examples of several processes share.
#pragma once
#include <mpi.h>

#include <cstdlib>
#include <cubex/runtime.hpp>
#include <iostream>

struct Place {
    int rank = 0;
    int ranks = 0;

    explicit Place(MPI_Comm group) {
        MPI_Comm_rank(group, &rank);
        MPI_Comm_size(group, &ranks);
    }
};

inline Place place_on_machine() {
    MPI_Comm machine{};
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    const Place place(machine);
    MPI_Comm_free(&machine);
    return place;
}

/// The ranks of one machine share out its devices of the best kind.
inline cubex::Device own_device() {
    const auto rank = static_cast<std::size_t>(place_on_machine().rank);
    const cubex::Device best = cubex::Device::best();
    if (std::getenv("CUBEX_DEVICE") != nullptr) return best;
    std::vector<cubex::Device> alike = cubex::Device::all();
    std::erase_if(alike, [&](const cubex::Device& device) {
        return device.backend() != best.backend() || device.name() != best.name();
    });
    return alike[rank % alike.size()];
}

/// Runs a program on every rank. If it throws on one, all stop.
inline void with_mpi(int& argc, char**& argv, const auto& run) {
    // cubex and the drivers have threads, which never call MPI.
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    try {
        run(Place(MPI_COMM_WORLD));
    } catch (const std::exception& error) {
        std::cerr << error.what() + std::string("\n");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Finalize();
}
