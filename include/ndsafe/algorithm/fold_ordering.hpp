#pragma once

#include <ndsafe/algorithm/fold_recognition.hpp>
#include <ndsafe/algorithm/fold_trial.hpp>
#include <ndsafe/algorithm/reduce_in_order.hpp>
#include <ndsafe/algorithm/reduction_job.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

// Decides how much of its order a fold has to keep. A trial waits, so what it finds is remembered for each function,
// for the calls that would not wait otherwise.

namespace ndsafe::detail {

/// Whether a reduction waits for its result in any case.
enum class waiting : std::uint8_t { avoided, anyway };

class fold_history {
public:
    /// It is never destroyed, so that the destructor of a static object can still reduce.
    static fold_history& instance() {
        static auto* const history = new fold_history;
        return *history;
    }

    /// Returns the order that `function` needs for `size` elements, and calls `trial` to find out if that is due. It is
    /// for a call that waits anyway, for a source twice as large as any tried so far, until a trial has had a variety
    /// of elements, and when captured values change. A program that always gives alike elements, or new captures, would
    /// then wait on every call, so after the first few such calls ever fewer have a trial.
    template <class Trial>
    ordering order_for(const operands& function, index_t size, waiting wait, Trial trial) {
        constexpr std::uint64_t first_few = 16;
        definitions key;
        std::string captures;
        for (const operand& part : function) {
            if (part.code) key.push_back(part.code);
            captures += part.bytes;
        }

        std::unique_lock lock{mutex_};
        if (records_.size() >= capacity) records_.clear();
        // A serial fold is slow, and may be refused, so that is never decided by the elements of an earlier call.
        if (record& known = records_[key];
            wait == waiting::avoided && known.order != ordering::serial && size / 2 < known.largest_size) {
            if (known.is_settled && known.captures == captures) return known.order;
            if (++known.unsettled_calls > first_few && !std::has_single_bit(known.unsettled_calls))
                return known.is_settled ? known.order : ordering::in_order;
        }
        lock.unlock();
        const trial_findings found = trial();
        const ordering order = found.not_associative > 0                    ? ordering::serial
                               : found.not_commutative > 0 || found.may_tie ? ordering::in_order
                                                                            : ordering::any;
        lock.lock();
        record& known = records_[key];
        known.order = std::max(known.order, order);
        known.largest_size = std::max(known.largest_size, size);
        known.is_settled = found.had_variety;
        known.captures = std::move(captures);
        // Among elements that are mostly alike, the few others seldom meet in a trial, and their order may matter.
        const bool were_alike = found.tries > 0 && !found.had_variety;
        return std::max(order, were_alike ? ordering::in_order : std::min(known.order, ordering::in_order));
    }

private:
    using definitions = std::vector<std::shared_ptr<const definition>>;

    struct record {
        ordering order = ordering::any; // the strictest that any trial has called for
        bool is_settled = false;        // for these captures
        std::string captures;
        index_t largest_size = 0;
        std::uint64_t unsettled_calls = 0;
    };

    static constexpr std::size_t capacity = 1024; // only run-time text can make functions without end

    std::mutex mutex_;
    std::map<definitions, record> records_;
};

/// Whether the text of a fold's function shows that no order matters to it.
inline bool is_plainly_unordered(const reduction& fold) {
    const operand& function = fold.combine[1]; // which is all that a fold's `combine` captures
    return fold_function{*function.code->parsed().root}.is_plainly_unordered();
}

/// One work-item of a GPU takes some tens of milliseconds for this many elements.
inline constexpr index_t longest_serial_fold = index_t{1} << 20;

/// The order in which a job gives the result of a serial loop, as far as a trial shows. It may wait.
inline ordering order_for(const queue& q, const reduction_job& job, const reduction& steps, waiting wait) {
    const index_t length = job.largest_tile().product();
    if (!steps.is_fold() || length < 2 || is_plainly_unordered(steps)) return ordering::any;

    trial_findings found;
    const ordering order = fold_history::instance().order_for(steps.combine, job.source[0].shape.size(), wait,
                                                              [&] { return found = try_fold(q, job, steps); });
    // Rounding can make a valid function look otherwise in a few tries, or in one of the two ways, and is never
    // refused.
    if (length > longest_serial_fold && found.not_commutative > 0 && 4 * found.not_associative > found.tries)
        throw argument_error{
            text("the function of this nd::fold is neither commutative nor associative, so it can take "
                 "only one element at a time, and ",
                 length, " are over the limit of ", longest_serial_fold,
                 " for that; do what concerns one element in nd::map, as the square in a + b * b, and "
                 "fold with the rest, or loop on the host")};
    return order;
}

} // namespace ndsafe::detail
