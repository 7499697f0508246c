#pragma once

// Device groups that span the ranks of an MPI program. <ndsafe.hpp> does not include this, and only it needs MPI.

#include <ndsafe.hpp>
#include <ndsafe/distributed/mpi_network.hpp>

#include <optional>
#include <vector>

namespace ndsafe::mpi {

/// The group of one queue from each rank of MPI_COMM_WORLD. Every rank makes the same calls on it and on its arrays, in
/// the same order. Unless the program has initialised MPI, this does, and finalises it at exit.
inline device_group world(const queue& own) {
    const auto ranks = detail::mpi_network::world();
    ranks->agree({"world"}, nullptr);
    return {ranks, {own}};
}

/// The same, with the ranks on a node taking its best devices in turn. NDSAFE_DEVICE narrows the choice.
inline device_group world() {
    const auto ranks = detail::mpi_network::world();
    std::optional<queue> own;
    ranks->agree({"choice of a device"}, detail::failure_of([&] {
                     const auto devices = detail::preferred_devices();
                     own.emplace(
                         boost::compute::device{devices[detail::to_size(ranks->rank_on_node()) % devices.size()]});
                 }));
    return world(*own);
}

} // namespace ndsafe::mpi
