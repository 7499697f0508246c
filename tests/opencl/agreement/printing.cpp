#include <support/device.hpp>

#include <ndsafe.hpp>

#include <doctest/doctest.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <string>

namespace agreement_on_printing {

namespace nd = ndsafe;

/// What `work` writes to the standard output, which a driver may reach without going through `stdout`.
template <class Work>
std::string output_of(Work work) {
    std::FILE* const file = std::tmpfile();
    REQUIRE(file != nullptr);
    std::fflush(stdout);
    const int original = dup(STDOUT_FILENO);
    dup2(fileno(file), STDOUT_FILENO);
    const auto restore = [&] {
        std::fflush(stdout);
        dup2(original, STDOUT_FILENO);
        close(original);
    };
    try {
        work();
    } catch (...) {
        restore();
        throw;
    }
    restore();
    std::string output(1024, '\0');
    std::rewind(file);
    output.resize(std::fread(output.data(), 1, output.size(), file));
    std::fclose(file);
    return output;
}

TEST_CASE("printf prints what the host prints, and group-level code prints once") {
    constexpr auto report = NDSAFE_LAMBDA([](nd::group<1> g, float x, std::int64_t big) {
        std::printf("group %+d|%5.2f|%g|%e|\n", static_cast<int>(g.x()), x, 0.5 * x, x);
        g.for_each([&](nd::item<1> i) {
            if (i.x() == 2)
                printf("item %" PRId64 " of %zu: %#x %-3u|%c 100%% \"sure?\"\t\\\n", big, sizeof big, 255U, 7U, 'k');
        });
    });
    const nd::nd_range range{nd::extent{3}, nd::local<4>};
    const std::string expected = output_of([&] { nd::launch(nd::host, range, report, 1.25F, -(1LL << 40)); });
    CHECK(expected == "group +0| 1.25|0.625|1.250000e+00|\nitem -1099511627776 of 8: 0xff 7  |k 100% \"sure?\"\t\\\n");
    for (const bool is_cpu : {true, false}) {
        const nd::queue& q = support::queue_with_schedule(is_cpu);
        CHECK(output_of([&] { nd::launch(q, range, report, 1.25F, -(1LL << 40)).wait(); }) == expected);
    }
}

} // namespace agreement_on_printing
