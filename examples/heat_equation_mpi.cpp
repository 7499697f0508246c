// The heat equation with one device on each MPI rank.
// Usage: mpirun -n 3 heat_equation_mpi [side]

#include <ndsafe/mpi.hpp>

#include "heat_equation.hpp"

int main(int argc, char** argv) try {
    heat::run(nd::mpi::world(), example::size_argument(argc, argv, 192));
} catch (const std::exception& error) {
    return example::fail(error);
}
