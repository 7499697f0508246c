#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/language/fault.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <mutex>
#include <span>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail {

/// Numbers the checks of every kernel in a context, so that a kernel can name its fault in one atomic write.
class site_table {
public:
    /// The number of the first; the rest follow in order. No site is number 0.
    int add(std::span<const fault_site> sites) {
        const std::lock_guard lock{mutex_};
        // Kernels are generated again for each new queue handle, which must not make the table grow.
        const fault_site *const added = sites.data(), *const end = added + sites.size();
        const fault_site* const known = std::search(sites_.begin(), sites_.end(), added, end);
        const auto first = known - sites_.begin();
        if (known == sites_.end()) sites_.append(added, end);
        return static_cast<int>(first) + 1;
    }

    /// A `race_error` or a `bounds_error`.
    std::exception_ptr error_for(const fault_record& fault) const {
        const std::lock_guard lock{mutex_};
        const auto position = static_cast<std::size_t>(fault.site) - 1;
        if (position >= sites_.size())
            return std::make_exception_ptr(
                bounds_error{"a kernel wrote outside its views; look at unchecked accesses and raw kernels"});
        const fault_site& site = sites_[position];
        return site.is_race() ? std::make_exception_ptr(explain_race(site, fault))
                              : std::make_exception_ptr(explain(site, fault));
    }

private:
    mutable std::mutex mutex_;
    lean_vector<fault_site> sites_;
};

} // namespace ndsafe::detail
NDSAFE_DETAIL_COLD_END
