// Sorts of random lines under random limits, against the host.

#include "coverage.hpp"
#include "views.hpp"

#include <support/sorting.hpp>

#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

namespace differential {
namespace {

class random_sort {
public:
    /// Aims at the first variant that has not been `reached`, if there is one.
    random_sort(random_source& random, const coverage& reached) : random_{random} {
        for (const char* way :
             {"by merges", "by joined merges", "in tiles", "in loops over lines", "in loops over blocks"})
            for (const char* what : {" of integers alone", " of keys alone", " of floating keys", " with values"})
                if (aim_.empty() && reached.lacks(text("sort ", way, what))) aim_ = text(way, what);
        if (aim_.empty() && reached.lacks("sort in loops on a small GPU")) aim_ = "on a small GPU";
    }

    /// Returns the queue that it used.
    nd::queue compare() {
        nd::device_limits limits = fresh_queue(random_).limits();
        limits.is_cpu = chooses("in loops", 3);
        const bool takes_passes = chooses("in tiles", 4) || chooses("over blocks", 8) || aims_at("small GPU");
        if (chooses("small GPU", 8)) limits.max_group_size = 1;
        if (takes_passes) limits.local_memory = 12 << 10;
        const nd::queue q = support::queue().restricted_to(limits);

        const index_t length = takes_passes           ? random_.between(70'000, 90'000)
                               : chooses("joined", 4) ? random_.between(9000, 20'000)
                                                      : random_.between(2, random_.one_of({50, 3000}));
        const index_t lines = random_.between(1, length > 3000 ? 2 : 30);
        INFO(q.limits());
        if (chooses("floating", 3))
            compare_keys<float>(q, length, lines);
        else if (random_.one_in(2))
            compare_keys<std::int16_t>(q, length, lines);
        else
            compare_keys<std::uint64_t>(q, length, lines);
        return q;
    }

private:
    bool aims_at(const char* words) const { return aim_.find(words) != std::string::npos; }

    /// What the aim says, or without one, one time in so many.
    bool chooses(const char* words, int odds) { return aim_.empty() ? random_.one_in(odds) : aims_at(words); }

    template <class Key>
    void compare_keys(const nd::queue& q, index_t length, index_t lines) {
        using support::sorting::check_sort;
        const std::uint64_t varying =
            random_.one_in(2) ? ~0ULL : random_.bits() & random_.bits() & 0xff00ff0000ff00ffULL;
        const std::vector<Key> keys = support::sorting::random_keys<Key>(random_, length * lines, varying);
        if (chooses("with values", 2))
            random_.one_in(2) ? check_sort<int>(q, keys, length) : check_sort<int>(q, keys, length, nd::descending);
        else
            random_.one_in(2) ? check_sort(q, keys, length) : check_sort(q, keys, length, nd::descending);
    }

    random_source& random_;
    std::string aim_;
};

TEST_CASE("every variant of a sort gives what the host gives") {
    random_source random;
    coverage reached;
    reached.expect(nd::detail::codegen::sort_schedule);
    reached.pursue("sorts", support::cases(10), 30, [&] { return random_sort{random, reached}.compare(); });
}

} // namespace
} // namespace differential
