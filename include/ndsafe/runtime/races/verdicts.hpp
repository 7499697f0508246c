#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/ir/passes/races.hpp>
#include <ndsafe/kernels/launch_shape.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>

// What is known about the races on one view or `shared` of a kernel. A proof is first tried with none of the launch's
// numbers, and takes in more of them only as it needs them. The verdict is then remembered by just those numbers, so
// a time loop does not lose it to an argument that is beside the point.

namespace ndsafe::detail {

enum class race_verdict : std::uint8_t {
    proved,
    was_watched, // with these numbers, and no two rivals met
    watch_once,
    watch_always,
};

class subject_record {
public:
    NDSAFE_DETAIL_COLD subject_record(const ir::body& code, ir::subject what)
        : of{std::move(what)}, slice_{code, of.accesses} {}

    ir::subject of;

    /// The verdict for a launch, which lasts until the next call. `is_new` is set unless it was remembered. A launch
    /// that `can_watch` goes without a proof while proofs take far longer than the watches that they save.
    race_verdict& judge(const ir::body& code, const ir::known_launch& launch, bool can_watch, bool& is_new) {
        if (slice_.reads_memory && failures_ == most_failures && can_watch) return watch_always_;
        write_key(launch);
        if (last_ == nullptr || key_ != last_->first) {
            auto found = verdicts_.find(key_);
            if (found == verdicts_.end()) {
                repay(launch.range.product() / items_for_a_case);
                if (debt_ > most_debt && can_watch) return watch_always_;
                const race_verdict fresh = judge_afresh(code, launch, can_watch);
                if (verdicts_.size() == capacity) forget();
                write_key(launch);
                found = verdicts_.insert_or_assign(key_, fresh).first;
                is_new = true;
            } else {
                repay(cases_for_a_reuse);
            }
            last_ = &*found;
        }
        return last_->second;
    }

    /// Why it has this verdict, to follow "proved" or "watched".
    NDSAFE_DETAIL_COLD const char* reason_for(const race_verdict& given) const {
        if (&given == &watch_always_ && !slice_.reads_memory)
            return "on each launch, as a proof for each new argument would take longer";
        if (given == race_verdict::proved)
            return (known_ & ~ir::the_turns_of_loops) == 0 ? "for any launch" : "for these extents and arguments";
        if (given == race_verdict::was_watched) return "by an earlier launch that was watched";
        if (given == race_verdict::watch_once) return "once for these extents and arguments, as no proof was found";
        return slice_.reads_memory ? "on each launch, as its accesses depend on memory"
                                   : "on each launch, as items meet there and their values have to agree";
    }

private:
    static constexpr std::size_t capacity = 4096; // the steps of a bitonic sort are a few hundred
    static constexpr int most_failures = 8;       // in a row, after which trying would only slow each launch down

    // Proofs run up a debt, counted in the solver's cases, which are some tens of microseconds each. Large launches pay
    // it off, and so do verdicts that are used again.
    static constexpr index_t most_debt = 4000, items_for_a_case = 1 << 20, cases_for_a_reuse = 8;

    void repay(index_t cases) { debt_ = std::max<index_t>(debt_ - cases, 0); }

    void forget() {
        verdicts_.clear();
        last_ = nullptr;
    }

    void write_key(const ir::known_launch& launch) {
        const auto append = [&](const auto& numbers) {
            key_.append(reinterpret_cast<const char*>(&numbers), sizeof numbers);
        };
        key_.assign(1, launch.is_small ? 's' : 'l');
        if (known_ == 0) return;
        if ((known_ & ir::the_extent_of_the_range) != 0) append(launch.range);
        for (const ir::slice::given_part& part : slice_.parts) {
            const operand& given = launch.all[part.position];
            if ((known_ & ir::input_for(part.position)) == 0) continue;
            if (given.has_shape())
                append(given.shape.extent);
            else
                key_.append(given.bytes, to_size(part.offset), to_size(part.size));
        }
    }

    NDSAFE_DETAIL_COLD ir::race_finding try_proof(const ir::body& code, ir::known_launch launch, ir::inputs known) {
        launch.known = known;
        const ir::race_finding found = ir::rule_out_races(code, of, slice_, launch);
        debt_ += found.cases;
        return found;
    }

    /// Numbers are taken in several at a time, so some may have been needless. That is worth finding out once it is
    /// clear that they change. The turns of loops never do.
    NDSAFE_DETAIL_COLD void shed_needless_inputs(const ir::body& code, const ir::known_launch& launch) {
        for (ir::inputs input = 1; input != 0; input <<= 1U) {
            if ((known_ & input & ~ir::the_turns_of_loops) == 0 || !try_proof(code, launch, known_ & ~input).is_proved)
                continue;
            known_ &= ~input;
            forget();
        }
    }

    NDSAFE_DETAIL_COLD race_verdict judge_afresh(const ir::body& code, const ir::known_launch& launch, bool can_watch) {
        while (failures_ < most_failures || !can_watch) {
            const ir::race_finding found = try_proof(code, launch, known_);
            if (found.is_proved) {
                if (++proofs_ == 3) shed_needless_inputs(code, launch);
                failures_ = 0;
                return race_verdict::proved;
            }
            const ir::inputs tried = known_;
            for (const ir::inputs more : {found.wanted, slice_.extents, slice_.given, ir::the_turns_of_loops})
                if (known_ == tried) known_ |= more;
            if (known_ == tried) break;
            forget(); // the keys had fewer numbers
        }
        failures_ = std::min(failures_ + 1, most_failures);
        return slice_.reads_memory ? race_verdict::watch_always : race_verdict::watch_once;
    }

    ir::slice slice_;
    ir::inputs known_ = 0;
    int failures_ = 0;
    index_t proofs_ = 0, debt_ = 0;
    std::map<std::string, race_verdict> verdicts_;
    std::pair<const std::string, race_verdict>* last_ = nullptr;
    std::string key_;
    race_verdict watch_always_ = race_verdict::watch_always;
};

} // namespace ndsafe::detail
