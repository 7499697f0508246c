#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

// The definition of a race, applied to a log of every access that a kernel makes when the host runs it item by item. It
// compares all pairs, and shares nothing with the library's proofs or its table of owners.

namespace differential {

class race_oracle {
public:
    /// Who is running: an item or a group, and within a group's phase, which one that is and which of its members.
    struct party {
        std::int64_t unit = 0, phase = 0, member = 0;
    };

    party running;

    /// A shared array of one group is another memory than that of the next, which `owner` tells apart.
    void log(const std::string& memory, std::int64_t owner, std::int64_t scalar, bool writes, std::int64_t value) {
        log_[{memory, owner, scalar}].insert({running.unit, running.phase, running.member, writes, writes ? value : 0});
    }

    /// The memories on which there is a race.
    std::set<std::string> racing() const {
        std::set<std::string> names;
        for (const auto& [place, accesses] : log_)
            if (has_race(accesses)) names.insert(std::get<0>(place));
        return names;
    }

private:
    struct access {
        std::int64_t unit, phase, member;
        bool writes;
        std::int64_t value;

        auto operator<=>(const access&) const = default;
    };

    static bool has_race(const std::set<access>& accesses) {
        for (const access& a : accesses) {
            if (!a.writes) continue;
            for (const access& b : accesses) {
                const bool are_unordered = a.unit != b.unit || (a.phase == b.phase && a.member != b.member);
                if (are_unordered && (!b.writes || a.value != b.value)) return true;
            }
        }
        return false;
    }

    std::map<std::tuple<std::string, std::int64_t, std::int64_t>, std::set<access>> log_;
};

} // namespace differential
