#include <ndsafe.hpp>

#include "support/device.hpp"

#include "support/fused.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

namespace reference_tests {

namespace nd = ndsafe;
using floats = std::vector<float>;

/// Reads the cases of data/interpolation.txt, and checks each.
class reference_file {
public:
    /// Returns how many there were.
    int check_all() {
        int count = 0;
        for (std::string word; file_ >> word;) {
            if (word.starts_with('#')) {
                file_.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
                continue;
            }
            const auto method = read<std::string>(), border = word == "sample" ? read<std::string>() : "";
            const int rank = read<int>();
            INFO("case ", count + 1, ": ", word, " ", method, " ", border);
            if (rank == 1) check<1, float>(method, border);
            if (rank == 2) check<2, nd::float2>(method, border);
            if (rank == 3) check<3, nd::float3>(method, border);
            ++count;
        }
        return count;
    }

private:
    template <class T>
    T read() {
        T value{};
        REQUIRE(static_cast<bool>(file_ >> value));
        return value;
    }

    floats read_values(nd::index_t count) {
        floats values(static_cast<std::size_t>(count));
        std::generate(values.begin(), values.end(), [&] { return read<float>(); });
        return values;
    }

    template <int Rank>
    nd::extent<Rank> read_extent() {
        auto axes = nd::detail::shape_t::all(1);
        std::generate_n(axes.values, Rank, [&] { return read<nd::index_t>(); });
        return nd::extent<Rank>::from_axes(axes);
    }

    static nd::interpolation named(const std::string& name) {
        for (const nd::interpolation& method :
             {nd::nearest, nd::linear, nd::cubic, nd::area, nd::antialiased_linear, nd::antialiased_cubic, nd::lanczos})
            if (name.substr(0, name.find('+')) == method.name) return method;
        throw std::invalid_argument{"there is no method " + name};
    }

    template <int Rank>
    void compare(const nd::expression<float, Rank>& result, const floats& expected) const {
        const floats actual = nd::evaluate(q_, result).to_vector();
        const auto is_close = [](float a, float b) { return std::abs(a - b) <= 2e-3F; };
        CHECK(std::equal(actual.begin(), actual.end(), expected.begin(), expected.end(), is_close));
    }

    template <int Rank, class Point>
    void check(const std::string& method, const std::string& border) {
        border.empty() ? check_interpolate<Rank>(method) : check_sample<Rank, Point>(named(method), border);
    }

    template <int Rank>
    void check_interpolate(const std::string& method) {
        const nd::extent<Rank> from = read_extent<Rank>(), to = read_extent<Rank>();
        const nd::array<float, Rank> source(q_, from, read_values(from.size()));
        const floats expected = read_values(to.size());
        const auto resized = method.ends_with("+corners")
                                 ? nd::interpolate(source, to, named(method), nd::align_corners)
                                 : nd::interpolate(source, to, named(method));
        compare(resized, expected);
        // The fused form takes kernels of its own, so it meets only the cases that both shrink and enlarge.
        if ((to.x() < from.x()) != (to[Rank - 1] < from[Rank - 1])) compare(support::fused(resized), expected);
    }

    template <int Rank, class Point>
    void check_sample(const nd::interpolation& method, const std::string& border) {
        const nd::extent<Rank> extent = read_extent<Rank>();
        const auto count = read<nd::index_t>();
        const nd::array<float, Rank> source(q_, extent, read_values(extent.size()));
        const auto points = nd::array<float>(q_, read_values(count * Rank)).template as<Point>();
        const nd::border kind = border == "mirror" ? nd::border::mirror
                                : border == "wrap" ? nd::border::wrap
                                                   : nd::border::clamp;
        compare(border == "fill" ? nd::sample(source, points, method, nd::fill_with(-7))
                                 : nd::sample(source, points, method, kind),
                read_values(count));
    }

    const nd::queue& q_ = support::queue();
    std::ifstream file_{NDSAFE_TESTS_DIRECTORY "/data/interpolation.txt"};
};

TEST_CASE("interpolate and sample agree with PyTorch, OpenCV, Pillow and SciPy") {
    CHECK(reference_file{}.check_all() == 75);
}

} // namespace reference_tests
