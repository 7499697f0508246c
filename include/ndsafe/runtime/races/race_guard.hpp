#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>
#include <ndsafe/runtime/races/verdicts.hpp>
#include <ndsafe/runtime/races/watched_kernel.hpp>

#include <algorithm>
#include <cstdint>
#include <list>
#include <map>
#include <string>

namespace ndsafe::detail {

/// Runs the launches of one user's kernel, each in the cheapest way that would still find any race.
class race_guard {
public:
    NDSAFE_DETAIL_COLD explicit race_guard(const ir::body& code) : suits_second_look_{ir::suits_second_look(code)} {
        for (ir::subject& each : ir::find_subjects(code)) {
            is_look_conclusive_.push_back(ir::is_second_look_conclusive(code, each));
            records_.emplace_back(code, std::move(each));
        }
        verdicts_.resize(records_.size());
    }

    /// Gives each subject its verdict for a launch. Returns one that has to be watched, if any has.
    const ir::subject* judge(const ir::program& kernel, const launch_shape& shape, const operands& all,
                             bool can_watch) {
        const auto is_small = [](const shape_t& extent) {
            return *std::max_element(extent.values, extent.values + max_rank) <= INT32_MAX;
        };
        const auto has_small_extent = [&](const operand& part) { return is_small(part.shape.extent); };
        const ir::known_launch known{all, kernel.found, shape.range.extent, 0,
                                     is_small(shape.range.extent) &&
                                         std::all_of(all.begin(), all.end(), has_small_extent)};
        const ir::subject* unproved = nullptr;
        race_verdict** next = verdicts_.begin();
        for (subject_record& record : records_) {
            *next = &record.judge(kernel.bodies[0], known, can_watch, has_news_);
            if (needs_watch(*next++)) unproved = &record.of;
        }
        return unproved;
    }

    void run(const user_launch& launch) {
        const way chosen = choose_way(launch);
        if (launch.q.stream().is_tracing && std::exchange(has_news_, false))
            trace_remarks(text("races of ", launch.pending.family().lowered.where), remarks(chosen, launch));
        if (chosen == way::unwatched) return launch.pending.run();
        if (chosen != way::second_look && !launch.pending.work().features().int64_atomics) refuse(launch);
        if (chosen == way::owners) return run_with_owners(launch);

        // Running the plain kernel may push its family, and with it this guard, out of the cache.
        const std::shared_ptr<void> self = launch.pending.family().races;
        const bool is_screened = chosen == way::screened;
        watched_kernel& look = kernel_for({false, is_screened}, launch);
        const table_plan table = is_screened ? plan_table(launch) : table_plan{};
        watched_kernel* const watch = is_screened ? &kernel_for({true, true, table.is_hashed}, launch) : nullptr;
        launch.pending.run();
        look.look_again(launch);
        if (is_screened) watch->run(launch, table, false);
    }

    /// The source that `run` would start with, headed by what it has decided for each view.
    NDSAFE_DETAIL_COLD std::string source(const user_launch& launch) {
        const way chosen = choose_way(launch);
        std::string head;
        for (const std::string& sentence : remarks(chosen, launch))
            head += text("\n// ", sentence, ".");
        const bool is_hashed = chosen == way::owners && plan_table(launch).is_hashed;
        std::string code = chosen == way::owners ? kernel_for({true, false, is_hashed}, launch).source(launch)
                                                 : launch.pending.source();
        return code.insert(code.find("\n\n"), head);
    }

private:
    enum class way : std::uint8_t { unwatched, second_look, screened, owners };

    /// A second launch costs more than the table does for fewer items than this on each compute unit.
    static constexpr index_t least_for_second_look = 2048;

    static bool needs_watch(const race_verdict* each) { return *each >= race_verdict::watch_once; }

    way choose_way(const user_launch& launch) {
        const bool can_watch = launch.q.stream().features.int64_atomics;
        if (records_.empty() || judge(launch.pending.family().lowered, launch.shape, launch.all, can_watch) == nullptr)
            return way::unwatched;
        const bool is_large =
            launch.shape.range.extent.product() >= least_for_second_look * launch.q.limits().compute_units;
        return is_large && suits_second_look_ && launch.pending.is_repeatable() ? cheapest_way(launch.all)
                                                                                : way::owners;
    }

    /// For a large launch that reads nothing that it writes. Only the table can tell that rivals have never met.
    way cheapest_way(const operands& all) const {
        way cheapest = way::second_look;
        std::size_t k = 0;
        for (const subject_record& record : records_) {
            const std::size_t view = record.of.view;
            const bool can_look = *verdicts_[k] == race_verdict::watch_always && view != no_operand &&
                                  all[view].memory->access == CL_MEM_READ_WRITE;
            if (needs_watch(verdicts_[k]))
                cheapest = std::max(cheapest, !can_look                ? way::owners
                                              : is_look_conclusive_[k] ? way::second_look
                                                                       : way::screened);
            ++k;
        }
        return cheapest;
    }

    void run_with_owners(const user_launch& launch) {
        const auto is_once = [](const race_verdict* each) { return *each == race_verdict::watch_once; };
        const bool must_know = std::any_of(verdicts_.begin(), verdicts_.end(), is_once);
        const table_plan table = plan_table(launch);
        const bool kept_apart = kernel_for({true, false, table.is_hashed}, launch).run(launch, table, must_know);
        // A fault may have stopped loops early, so then nothing has been learnt.
        if (!must_know || launch.pending.work().holds_fault()) return;
        for (race_verdict* const each : verdicts_)
            if (is_once(each)) *each = kept_apart ? race_verdict::was_watched : race_verdict::watch_always;
        has_news_ = true;
    }

    [[noreturn]] NDSAFE_DETAIL_COLD static void refuse(const user_launch& launch) {
        throw limit_error{text(launch.pending.family().lowered.where,
                               " has to be watched for races, which takes 64-bit atomics, and \"", launch.q.name(),
                               "\" has none; nd::source says which views need `exclusive`")};
    }

    /// A byte for each subject, which says whether the launch at hand watches it.
    std::string watched_subjects() const {
        std::string is_watched;
        for (const race_verdict* const each : verdicts_)
            is_watched += needs_watch(each) ? '\1' : '\0';
        return is_watched;
    }

    table_plan plan_table(const user_launch& launch) {
        const std::string is_watched = watched_subjects();
        auto known = needs_.find(is_watched);
        if (known == needs_.end()) {
            lean_vector<ir::subject> subjects;
            for (std::size_t k = 0; const subject_record& record : records_)
                if (is_watched[k++] != 0) subjects.push_back(record.of);
            known =
                needs_.try_emplace(is_watched, launch.pending.family().lowered.bodies[0], subjects, launch.all).first;
        }
        return known->second.plan(launch.q, launch.shape, launch.all);
    }

    watched_kernel& kernel_for(codegen::race_search how, const user_launch& launch) {
        const operand request = codegen::request_for(how, watched_subjects());
        for (watched_kernel& known : kernels_)
            if (known.answers(request)) return known;
        return kernels_.emplace_back(launch.pending.family(), launch.shape, launch.all, how, request);
    }

    NDSAFE_DETAIL_COLD lean_vector<std::string> remarks(way chosen, const user_launch& launch) {
        lean_vector<std::string> sentences;
        lean_vector<view_usage> others = launch.pending.found().views;
        others.resize(end_of_call(launch.all, 0));
        std::size_t k = 0;
        for (const subject_record& record : records_) {
            const race_verdict& given = *verdicts_[k++];
            const char* const scope = record.of.between == ir::rivals::members        ? " within a phase"
                                      : launch.pending.family().plan.depends_on_group ? " between groups"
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
        if (chosen == way::second_look) sentences.push_back("A second kernel takes a second look at what was stored");
        if (chosen == way::screened)
            sentences.push_back(
                "A second kernel screens what was stored, and a third watches if that finds a difference");
        if (chosen != way::owners) return sentences;
        const table_plan table = plan_table(launch);
        if (table.is_hashed) sentences.push_back("The launch touches few of the elements, so their owners are hashed");
        if (table.window < table.words)
            sentences.push_back(
                "The table of owners is too small, so the kernel runs once for each of several windows");
        return sentences;
    }

    bool suits_second_look_;
    std::list<subject_record> records_;
    lean_vector<bool> is_look_conclusive_; // for each record, like the next
    lean_vector<race_verdict*> verdicts_;  // of the launch at hand
    std::list<watched_kernel> kernels_;
    std::map<std::string, table_needs> needs_; // for each set of watched subjects
    bool has_news_ = true;                     // for the trace
};

} // namespace ndsafe::detail
