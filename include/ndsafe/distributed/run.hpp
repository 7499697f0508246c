#pragma once

#include <ndsafe/algorithm/run.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/distributed/copy.hpp>
#include <ndsafe/distributed/device_group.hpp>
#include <ndsafe/distributed/dispatch.hpp>
#include <ndsafe/distributed/reduce.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace ndsafe {

namespace detail {

/// Refuses a destination that a group cannot write.
inline void check_destination(const group_state& group, const operand& destination, const char* where) {
    if (slabs_of(destination) != nullptr)
        check_partitioned(group, destination, {destination.rank, destination.shape.extent}, where);
    else if (!is_host_view(destination))
        throw argument_error{text(
            where, " on a device group writes to an nd::partitioned or to host memory, not to one device's array")};
}

/// Writes the one result of a whole reduction, of which every process has the bytes.
inline void store_result(const group_state& group, const type& of, const std::string& bytes,
                         const operand& destination) {
    copy_in_group(group, {host_operand(of, destination.rank, shape_t::all(1), bytes.data())}, destination,
                  plain_range::neither);
}

/// The bytes of the result, from those of the accumulators of all pieces.
inline std::string concluded(const group_state& group, const reduction& steps, std::string bytes) {
    group.together({"the end of a reduction"}, [&] { bytes = conclude_on_device(group.queues.front(), steps, bytes); });
    return bytes;
}

class group_runner {
public:
    group_runner(const group_state& group, const statements& all) : group_{group}, all_{all}, results_(all.size()) {}

    /// As on one queue, and the same on every process.
    lean_vector<std::string> run() {
        std::optional<planned_statements> planned;
        group_.together({"nd::run", shape_t::sizes(std::ssize(all_))}, [&] {
            planned.emplace(group_.queues.front(), all_);
            for (std::size_t k = 0; k < all_.size(); ++k) {
                check(all_[k]);
                planned->needs[k].is_alone |= !can_share_in_group(all_[k]);
            }
        });
        for (const statement_pass& pass : planned->passes()) {
            if (group_.queues.front().stream().is_tracing) planned->trace(pass);
            if (pass.size() == 1)
                run_alone(all_[pass[0]]);
            else
                run_together(pass, planned->fused(pass));
        }
        results_.erase_if([](const std::string& bytes) { return bytes.empty(); });
        return results_;
    }

private:
    static bool is_whole_reduction(const statement& each) {
        return each.reduction() != nullptr && each.destination.shape.size() == 1;
    }

    /// Every process has to make the same plan, so it may not depend on what one device would materialise.
    static bool can_share_in_group(const statement& each) {
        const auto has_own_kernels = [](const operand& part) { return part.faster || deferred_of(part) != nullptr; };
        return (each.reduction() == nullptr || is_whole_reduction(each)) &&
               std::none_of(each.elements().begin(), each.elements().end(), has_own_kernels);
    }

    void check(const statement& each) const {
        if (!each.is_returned()) check_destination(group_, each.destination, statements_name);
        operands used = each.source;
        if (each.reduction() == nullptr) used.push_back(each.destination);
        resolver checked;
        for (operand& part : used)
            checked.resolve(part, [&](const deferred_storage& work, const operands& source) {
                check_tiles(static_cast<const deferred_reduction&>(work));
                check_arrays(source);
                return std::shared_ptr<storage>{};
            });
        check_arrays(used);
    }

    void check_arrays(const operands& used) const {
        for (const local_piece& local : local_pieces(group_, items_of(used[0]).range, used, statements_name))
            for (const operand& part : local.all)
                if (part.memory && !is_host_view(part)) submission{local.on}.check_reachable(*part.memory);
    }

    std::string total_of(const operands& source, const reduction& steps) const {
        if (steps.is_fold()) return accumulate(group_, source, steps);
        return concluded(group_, steps, accumulate(group_, source, unfinished(steps)));
    }

    void deliver(const statement& each, const std::string& bytes) {
        if (each.is_returned())
            results_[to_size(&each - all_.data())] = bytes;
        else
            store_result(group_, *each.source[0].of, bytes, each.destination);
    }

    void run_alone(const statement& each) {
        if (!is_whole_reduction(each))
            return copy_in_group(group_, each.source, each.destination, plain_range::neither);
        const stored_reduction& work = each.reduction()->work;
        const bool is_empty = each.elements()[0].shape.size() == 0;
        deliver(each, is_empty ? work.of_nothing[0].bytes : total_of(each.elements(), work.steps));
    }

    void run_together(const statement_pass& pass, const fused_pass& fused) {
        if (fused.reductions.empty()) return dispatch(group_, items_of(fused.elements[0]).range, fused.kernel());
        for (const std::size_t k : pass)
            if (all_[k].reduction() == nullptr) slabs_of(all_[k].destination)->note_write();
        const lean_vector<std::string> values = split_tuple(fused, total_of(fused.elements, fused.steps));
        for (std::size_t k = 0; k < values.size(); ++k)
            deliver(*fused.reductions[k], values[k]);
    }

    const group_state& group_;
    const statements& all_;
    lean_vector<std::string> results_; // for each statement, the bytes that it returns
};

NDSAFE_DETAIL_ENTRY lean_vector<std::string> run_statements(const group_state& group, const statements& all) {
    return group_runner{group, all}.run();
}

} // namespace detail

/// Like `run` on one queue. Each device takes its own layers, and each destination is an `nd::partitioned` or host
/// memory. It waits for each pass that has a reduction, as the devices' totals meet on the host.
template <detail::runnable... Statements>
    requires(sizeof...(Statements) > 0)
detail::run_result<Statements...> run(const device_group& devices, const Statements&... statements) {
    return detail::typed_results(detail::problem<detail::run_result<Statements...>>,
                                 detail::run_statements(*devices.state(), {detail::statement_of(statements)...}));
}

} // namespace ndsafe
