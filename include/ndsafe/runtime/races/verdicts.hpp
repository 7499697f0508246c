#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/ir/passes/races.hpp>
#include <ndsafe/kernels/launch_shape.hpp>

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

    /// The verdict for a launch, which lasts until the next call. `is_new` is set unless it was remembered.
    race_verdict& judge(const ir::body& code, const ir::known_launch& launch, bool& is_new) {
        if (slice_.reads_memory && failures_ == most_failures) return watch_always_;
        write_key(launch);
        if (last_ != nullptr && key_ == last_->first) return last_->second;
        auto found = verdicts_.find(key_);
        if (found == verdicts_.end()) {
            const race_verdict fresh = judge_afresh(code, launch);
            if (verdicts_.size() == capacity) verdicts_.clear();
            write_key(launch);
            found = verdicts_.insert_or_assign(key_, fresh).first;
            is_new = true;
        }
        return (last_ = &*found)->second;
    }

    /// Why it has this verdict, to follow "proved" or "watched".
    NDSAFE_DETAIL_COLD const char* reason_for(race_verdict given) const {
        if (given == race_verdict::proved) return known_ == 0 ? "for any launch" : "for these extents and arguments";
        if (given == race_verdict::was_watched) return "by an earlier launch that was watched";
        if (given == race_verdict::watch_once) return "once for these extents and arguments, as no proof was found";
        return slice_.reads_memory ? "on each launch, as its accesses depend on memory"
                                   : "on each launch, as items meet there and their values have to agree";
    }

private:
    static constexpr std::size_t capacity = 4096; // the steps of a bitonic sort are a few hundred
    static constexpr int most_failures = 8;       // in a row, after which trying would only slow each launch down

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

    NDSAFE_DETAIL_COLD race_verdict judge_afresh(const ir::body& code, ir::known_launch launch) {
        while (failures_ < most_failures) {
            launch.known = known_;
            const ir::race_finding found = ir::rule_out_races(code, of, slice_, launch);
            if (found.is_proved) return failures_ = 0, race_verdict::proved;
            for (const ir::inputs more : {found.wanted, slice_.extents, slice_.given, ir::the_turns_of_loops})
                if (known_ == launch.known) known_ |= more;
            if (known_ == launch.known) break;
            verdicts_.clear(); // their keys had fewer numbers
        }
        failures_ += failures_ < most_failures ? 1 : 0;
        return slice_.reads_memory ? race_verdict::watch_always : race_verdict::watch_once;
    }

    ir::slice slice_;
    ir::inputs known_ = 0;
    int failures_ = 0;
    std::map<std::string, race_verdict> verdicts_;
    std::pair<const std::string, race_verdict>* last_ = nullptr;
    std::string key_;
    race_verdict watch_always_ = race_verdict::watch_always;
};

} // namespace ndsafe::detail
