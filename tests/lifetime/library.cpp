#include "library.hpp"

namespace lifetime {

namespace {
const nd::queue own;
} // namespace

void add_in_library(const nd::queue& q, nd::view<int> sums, nd::view<const int> table, int k) {
    nd::launch(q, nd::nd_range{sums.extent()}, add_entry, sums, table, k);
}

const nd::queue& queue_of_library() {
    return own;
}

} // namespace lifetime
