#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>
#include <ndsafe/runtime/races/verdicts.hpp>
#include <ndsafe/runtime/races/watched_kernel.hpp>

#include <algorithm>
#include <cstdint>
#include <list>
#include <string>

namespace ndsafe::detail {

/// Runs the launches of one user's kernel, each in the cheapest way that would still find any race.
class race_guard {
public:
    NDSAFE_DETAIL_COLD explicit race_guard(const ir::body& code) {
        for (ir::subject& each : ir::find_subjects(code)) {
            has_second_look_.push_back(ir::suits_second_look(code, each));
            records_.emplace_back(code, std::move(each));
        }
        verdicts_.resize(records_.size());
    }

    void run(pending_launch& launch, const queue& q, const launch_shape& shape, const operands& all) {
        const bool is_watched = judge(launch, shape, all);
        if (q.stream().is_tracing && std::exchange(has_news_, false))
            trace_remarks(text("races of ", launch.family().lowered.where), remarks(launch, q, shape, all));
        if (!is_watched) {
            launch.prepare();
            launch.enqueue();
        } else if (takes_second_look(launch, q, shape, all)) {
            const std::shared_ptr<void> self = launch.family().races; // the first kernel may push its family out
            kernel_for(codegen::race_search::by_second_look, launch, shape, all).look_again(launch, shape, all);
        } else {
            const auto is_once = [](const race_verdict* each) { return *each == race_verdict::watch_once; };
            const bool must_know = std::any_of(verdicts_.begin(), verdicts_.end(), is_once);
            const bool kept_apart =
                kernel_for(codegen::race_search::by_owners, launch, shape, all).run(launch, q, shape, all, must_know);
            // After a fault nothing has been learnt, and the next launch must find the same.
            if (!must_know || (!kept_apart && launch.work().holds_fault())) return;
            for (race_verdict* const each : verdicts_)
                if (is_once(each)) *each = kept_apart ? race_verdict::was_watched : race_verdict::watch_always;
            has_news_ = true;
        }
    }

    /// The source that `run` would start with, headed by what it has decided for each view.
    NDSAFE_DETAIL_COLD std::string source(pending_launch& launch, const queue& q, const launch_shape& shape,
                                          const operands& all) {
        const bool needs_owners = judge(launch, shape, all) && !takes_second_look(launch, q, shape, all);
        std::string head;
        for (const std::string& sentence : remarks(launch, q, shape, all))
            head += text("// ", sentence, ".\n");
        std::string code =
            needs_owners ? kernel_for(codegen::race_search::by_owners, launch, shape, all).source(launch, shape, all)
                         : launch.source();
        return code.insert(code.find('\n') + 1, head);
    }

private:
    /// A second launch costs more than the table does for fewer items than this on each compute unit.
    static constexpr index_t least_for_second_look = 2048;

    static bool needs_watch(const race_verdict* each) { return *each >= race_verdict::watch_once; }

    /// Returns whether any subject has to be watched.
    bool judge(const pending_launch& launch, const launch_shape& shape, const operands& all) {
        if (records_.empty()) return false;
        const auto is_small = [](const auto& extent) { return (extent[0] | extent[1] | extent[2]) <= INT32_MAX; };
        const auto has_small_extent = [&](const operand& part) { return is_small(part.shape.extent); };
        const ir::known_launch known{all, launch.found(), shape.range.extent, 0,
                                     is_small(shape.range.extent) &&
                                         std::all_of(all.begin(), all.end(), has_small_extent)};
        race_verdict** next = verdicts_.begin();
        for (subject_record& record : records_)
            *next++ = &record.judge(launch.family().lowered.bodies[0], known, has_news_);
        return std::any_of(verdicts_.begin(), verdicts_.end(), needs_watch);
    }

    bool takes_second_look(const pending_launch& launch, const queue& q, const launch_shape& shape,
                           const operands& all) const {
        std::size_t k = 0;
        for (const subject_record& record : records_) {
            const bool suits = has_second_look_[k] && *verdicts_[k] == race_verdict::watch_always &&
                               all[record.of.view].memory->access == CL_MEM_READ_WRITE;
            if (needs_watch(verdicts_[k++]) && !suits) return false;
        }
        return launch.is_repeatable() &&
               shape.range.extent.product() >= least_for_second_look * q.limits().compute_units;
    }

    watched_kernel& kernel_for(codegen::race_search how, const pending_launch& launch, const launch_shape& shape,
                               const operands& all) {
        std::string is_watched;
        for (const race_verdict* const each : verdicts_)
            is_watched += needs_watch(each) ? '\1' : '\0';
        const operand request = codegen::request_for(how, is_watched);
        for (watched_kernel& known : kernels_)
            if (known.answers(request)) return known;

        lean_vector<ir::subject> subjects;
        std::size_t k = 0;
        for (const subject_record& record : records_)
            if (is_watched[k++] != 0) subjects.push_back(record.of);
        return kernels_.emplace_back(launch.family(), shape, all, request, subjects);
    }

    NDSAFE_DETAIL_COLD lean_vector<std::string> remarks(const pending_launch& launch, const queue& q,
                                                        const launch_shape& shape, const operands& all) {
        lean_vector<std::string> sentences;
        lean_vector<view_usage> others = launch.found().views;
        std::size_t k = 0;
        for (const subject_record& record : records_) {
            const race_verdict given = *verdicts_[k++];
            const char* const scope = record.of.between == ir::rivals::members ? " within a phase"
                                      : launch.family().plan.depends_on_group  ? " between groups"
                                                                               : "";
            sentences.push_back(text("`", record.of.name,
                                     needs_watch(&given) ? "` is watched for races" : "` is proved free of races",
                                     scope, " ", record.reason_for(given)));
            if (record.of.view != no_operand) others[record.of.view].is_written = false;
        }
        for (const view_usage& usage : others)
            if (usage.is_written)
                sentences.push_back(text(
                    "`", usage.name,
                    usage.is_only_at_item
                        ? "` is proved free of races, as each item keeps to its own element"
                        : "` needs no watch, as other items' elements are only touched atomically or exclusively"));
        if (!std::any_of(verdicts_.begin(), verdicts_.end(), needs_watch)) return sentences;
        if (takes_second_look(launch, q, shape, all))
            sentences.push_back("A second kernel takes a second look at what was stored");
        else if (kernel_for(codegen::race_search::by_owners, launch, shape, all).windows(q, shape, all) > 1)
            sentences.push_back(
                "The table of owners is too small, so the kernel runs once for each of several windows");
        return sentences;
    }

    std::list<subject_record> records_;
    lean_vector<bool> has_second_look_;   // for each record, like the next
    lean_vector<race_verdict*> verdicts_; // of the launch at hand
    std::list<watched_kernel> kernels_;
    bool has_news_ = true; // for the trace
};

} // namespace ndsafe::detail
