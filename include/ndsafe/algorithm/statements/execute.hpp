#pragma once

#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/run_reduction.hpp>
#include <ndsafe/algorithm/statements/fused.hpp>
#include <ndsafe/algorithm/statements/needs.hpp>
#include <ndsafe/algorithm/statements/plan.hpp>
#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/runtime/queue/trace.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

// Runs statements on one queue.

namespace ndsafe::detail {

/// Statements, and the passes that they take.
struct planned_statements {
    planned_statements(const queue& q, const statements& given) : all{given} {
        for (const statement& each : all)
            needs.push_back(needs_of(q, each));
    }

    const statements& all;
    lean_vector<statement_needs> needs;

    lean_vector<statement_pass> passes() const { return plan_passes({needs.data(), needs.size()}); }
    fused_pass fused(const statement_pass& pass) const { return fuse(all, {needs.data(), needs.size()}, pass); }

    /// The lines of the launches follow this one.
    NDSAFE_DETAIL_COLD void trace(const statement_pass& pass) const {
        std::string numbers;
        for (const std::size_t k : pass)
            numbers += text(k == pass.front() ? "" : k == pass.back() ? " and " : ", ", k + 1);
        trace_remarks(text("nd::run: statement", pass.size() > 1 ? "s " : " ", numbers, " of ", all.size(),
                           pass.size() > 1 ? " in one pass" : " by itself", " over ",
                           extent_text(all[pass[0]].elements()[0])),
                      {});
    }
};

/// Enqueues a pass that has only assignments.
inline void assign_together(const queue& q, fused_pass pass) {
    pass.elements = on_device(q, std::move(pass.elements));
    dispatch(q, items_of(pass.elements[0]), pass.kernel());
}

/// Writes each value of a view of tuples to its own destination, which has the same extent.
inline void hand_out(const queue& q, const operand& tuples, const operands& destinations) {
    statements copies;
    for (std::size_t k = 0; k < destinations.size(); ++k)
        copies.push_back(assigning(values_in_tuples({tuples}, k, destinations.size()), destinations[k]));
    const planned_statements planned{q, copies};
    for (const statement_pass& pass : planned.passes()) {
        if (pass.size() > 1)
            assign_together(q, planned.fused(pass));
        else
            copy_parts(q, copies[pass[0]].source, copies[pass[0]].destination);
    }
}

/// Enqueues a job that lacks only its results, which go to `destinations`: one for each value of the tuples.
inline void reduce_to_each(const queue& q, reduction_job job, const reduction& steps, const operands& destinations) {
    const operand& first = destinations[0];
    const bool is_direct = destinations.size() == 1 && same_type(*first.of, steps.result()) && !is_host_view(first) &&
                           !is_overwritten_by(job.source, first);
    const operand results = job.results =
        is_direct ? first : scratch_view(q, steps.result(), first.rank, first.shape.extent);
    run_passes(q, std::move(job), steps);
    if (!is_direct) hand_out(q, results, destinations);
}

/// The bytes of each result in those of a tuple.
inline lean_vector<std::string> split_tuple(const fused_pass& pass, const std::string& bytes) {
    lean_vector<std::string> values;
    for (const statement* const each : pass.reductions)
        values.push_back(
            bytes.substr(to_size(offset_in_tuple(pass.steps.result(), values.size(), pass.reductions.size())),
                         to_size(each->source[0].of->size)));
    return values;
}

class statement_runner {
public:
    statement_runner(const queue& q, statements all) : queue_{q}, all_{std::move(all)} {
        const submission work{q};
        for (const statement_needs& each : planned_.needs)
            for (const view_use& use : each.uses)
                if (!is_host_view(*use.view)) work.check_usable(*use.view->memory, use.is_write);
        for (std::size_t k = 0; k < all_.size(); ++k)
            if (all_[k].is_returned()) returned_.push_back(k);
    }

    /// Returns the bytes of each result that is not assigned.
    lean_vector<std::string> run() {
        const lean_vector<statement_pass> passes = planned_.passes();
        const bool returns_last = !returned_.empty() && has_only_the_returned(passes.back());
        const operand bytes = returns_last || returned_.empty() ? operand{} : give_room_to_the_returned();
        for (const statement_pass& pass : passes) {
            if (queue_.stream().is_tracing) planned_.trace(pass);
            if (returns_last && &pass == &passes.back()) return run_and_return(pass);
            run_pass(pass);
        }
        return returned_.empty() ? lean_vector<std::string>{} : read_back(bytes);
    }

private:
    /// Whether the reductions of a pass are just those that are returned. Their last kernel can then leave them where
    /// the wait for faults reads anyway.
    bool has_only_the_returned(const statement_pass& pass) const {
        std::size_t count = 0;
        for (const std::size_t k : pass) {
            if (all_[k].reduction() == nullptr) continue;
            if (!all_[k].is_returned() || all_[k].elements()[0].shape.size() == 0) return false;
            ++count;
        }
        return count == returned_.size();
    }

    lean_vector<std::string> run_and_return(const statement_pass& pass) const {
        if (pass.size() == 1) {
            const deferred_reduction& only = *all_[pass[0]].reduction();
            return {accumulate(queue_, on_device(queue_, only.source), only.work.steps)};
        }
        const fused_pass fused = planned_.fused(pass);
        return split_tuple(fused, accumulate(queue_, on_device(queue_, fused.elements), fused.steps));
    }

    /// Otherwise they go to one piece of scratch memory, which this returns as bytes.
    operand give_room_to_the_returned() {
        index_t size = 0;
        for (const std::size_t k : returned_) {
            operand& place = all_[k].destination;
            place.shape.offset = divide_up(size, place.of->size);
            size = (place.shape.offset + 1) * place.of->size;
        }
        operand bytes = scratch_view(queue_, type_of<char>, 1, shape_t::sizes(size));
        for (const std::size_t k : returned_)
            all_[k].destination.memory = bytes.memory;
        return bytes;
    }

    lean_vector<std::string> read_back(const operand& bytes) const {
        std::string copied(to_size(bytes.shape.size()), '\0');
        copy_to_host(queue_, bytes, host_operand(*bytes.of, 1, bytes.shape.extent, copied.data()));
        lean_vector<std::string> values;
        for (const std::size_t k : returned_) {
            const operand& place = all_[k].destination;
            values.push_back(copied.substr(to_size(place.shape.offset * place.of->size), to_size(place.of->size)));
        }
        return values;
    }

    void run_pass(const statement_pass& pass) const {
        if (const statement& only = all_[pass[0]]; pass.size() == 1)
            return copy_parts(queue_, converted(*only.destination.of, only.source), only.destination);
        const fused_pass fused = planned_.fused(pass);
        if (fused.reductions.empty()) return assign_together(queue_, fused);
        operands destinations;
        for (const statement* const each : fused.reductions)
            destinations.push_back(each->reduction()->by.results_in(each->destination, fused.elements[0]));
        reduce_to_each(queue_, {on_device(queue_, fused.elements), fused.reductions[0]->reduction()->by.tile, {}},
                       fused.steps, destinations);
    }

    const queue& queue_;
    statements all_;
    const planned_statements planned_{queue_, all_};
    lean_vector<std::size_t> returned_;
};

/// Runs statements as if one after another. Returns the bytes of each result that is not assigned.
NDSAFE_DETAIL_ENTRY lean_vector<std::string> run_statements(const queue& q, statements all) {
    return statement_runner{q, std::move(all)}.run();
}

} // namespace ndsafe::detail
