// The heat equation on one device and on two. heat_equation_mpi.cpp runs the same code on MPI ranks.
// Usage: heat_equation [side]

#include "heat_equation.hpp"

int main(int argc, char** argv) try {
    const nd::index_t side = example::size_argument(argc, argv, 192);
    const nd::queue best;
    heat::run({best}, side);
    heat::run({best, example::second_queue(best)}, side);
} catch (const std::exception& error) {
    return example::fail(error);
}
