#pragma once

#include <ndsafe/distributed/network.hpp>
#include <ndsafe/distributed/partition.hpp>
#include <ndsafe/runtime/queue/queue.hpp>

#include <cstddef>
#include <exception>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace ndsafe::detail {

/// What the copies of a device group, and its arrays, share. Its *members* are the queues of every process, in order.
class group_state {
public:
    /// Every process has as many queues.
    group_state(std::shared_ptr<network> processes, std::vector<queue> own)
        : links{std::move(processes)}, queues{std::move(own)} {
        if (queues.empty()) throw argument_error{"a device group needs at least one queue"};
        std::vector<member_memory> own_memories;
        for (const queue& q : queues)
            own_memories.push_back({q.limits().max_allocation, q.limits().global_memory});
        memories = gather(own_memories);
        weights.assign(memories.size(), 1.0);
    }

    const std::shared_ptr<network> links;
    const std::vector<queue> queues; // of this process
    std::vector<member_memory> memories;
    std::vector<double> weights;

    int rank_of(std::size_t member) const { return static_cast<int>(member / queues.size()); }
    bool is_local(std::size_t member) const { return rank_of(member) == links->rank(); }
    const queue& queue_of(std::size_t local_member) const { return queues[local_member % queues.size()]; }

    /// Runs `work`, which does not talk to other processes. If it throws on any process, this throws on all.
    template <class Work>
    void together(const collective_step& step, Work work) const {
        agree(step, failure_of(work));
    }

    void finish() const {
        together({"finish"}, [&] {
            for (const queue& q : queues)
                q.finish();
        });
    }

    /// The values of every process, in order of rank. Each gives as many.
    template <class Value>
    std::vector<Value> gather(const std::vector<Value>& own) const {
        std::vector<Value> all(own.size() * to_size(links->size()));
        links->gather(std::as_bytes(std::span{own}), std::as_writable_bytes(std::span{all}));
        return all;
    }

private:
    void agree(const collective_step& step, const std::exception_ptr& failure) const {
        try {
            links->agree(step, failure);
        } catch (const bounds_error&) {
            // One bad launch often faults on several devices, and should still be one error.
            for (const queue& q : queues)
                discard_fault(q);
            throw;
        }
    }

    static void discard_fault(const queue& q) {
        try {
            q.finish();
        } catch (const bounds_error&) { // NOLINT(bugprone-empty-catch): the caller is throwing its twin
        }
    }
};

} // namespace ndsafe::detail
