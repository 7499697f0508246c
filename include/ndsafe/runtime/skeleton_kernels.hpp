#pragma once

#include <ndsafe/runtime/submission.hpp>

#include <algorithm>
#include <list>
#include <string>

// What the hand-scheduled kernels share. Each loops over numbered tasks, so any number of groups can run them.

namespace ndsafe::detail {

struct skeleton_kernel {
    compute::kernel native;
    index_t max_group_size;
};

/// The kernels that a queue has built from one skeleton, whose text `Source` makes from a variant.
template <class Variant, std::string (*Source)(const Variant&)>
class skeleton_kernels {
public:
    const skeleton_kernel& get(const submission& work, const queue& q, const Variant& variant, const char* name) {
        for (const entry& known : entries_)
            if (known.variant == variant) return known.kernel;
        const compute::kernel built = create_kernel(work.build(Source(variant), "-w"), name);
        return entries_.emplace_front(entry{variant, {built, kernel_group_limit(built.get(), q)}}).kernel;
    }

private:
    struct entry {
        Variant variant;
        skeleton_kernel kernel;
    };

    std::list<entry> entries_;
};

/// As many of `groups` as one enqueue can take. Their items are counted in 31 bits, or fewer on a small device.
inline grid task_grid(index_t groups, index_t group, const device_limits& limits) {
    const index_t most_items = (index_t{1} << (std::min(limits.address_bits, 32) - 1)) - 1;
    const index_t count = std::min({groups, limits.max_groups[0], std::max<index_t>(most_items / group, 1)});
    return {1, {count * group, 1, 1}, {group, 1, 1}};
}

} // namespace ndsafe::detail
