#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

namespace conversions_tests {

using enum ndsafe::kernel_rule;

TEST_CASE("an in is only read, an out only written, and an atomic neither") {
    support::check_rules(support::item_kernel,
                         {
                             {writing_an_in, "image[i] = 1;", "result[i] = 1;"},
                             {writing_an_in, "particles[n].kind++;", "particles[n].kind;"},
                             {writing_an_in, "float& r = image[i];", "const float& r = image[i];"},
                             {writing_an_in, "bump(particles[n].kind);", "bump(counts[i.x()]);"},
                             {writing_an_in, "std::swap(x, image[i]);", "std::swap(x, tint.gain);"},
                             {reading_an_out, "x = result[i];", "x = image[i];"},
                             {reading_an_out, "result[i] += 1;", "result[i] = 1;"},
                             {reading_an_out, "auto& r = result[i]; x = r;", "auto& r = result[i]; r = x;"},
                             {reading_an_out, "auto copy = result; x = copy[i];", "auto copy = image; x = copy[i];"},
                             {reading_an_out, "x = result.value_or(0, n, n);", "x = image.value_or(0, n, n);"},
                             {reading_an_out, "auto f = [](const float& v) { return v; }; x = f(result[i]);",
                              "auto f = [](const float& v) { return v; }; x = f(image[i]);"},
                             {reading_an_out, "auto& r = result[i]; auto f = [=] { r = 1; };",
                              "auto& r = result[i]; auto f = [&] { r = 1; };"},
                             {atomic_needs_load_or_fetch, "n = bins[0];", "n = bins[0].load();"},
                             {atomic_needs_load_or_fetch, "bins[n] *= 2;", "bins[n].fetch_add(1);"},
                             {atomic_needs_load_or_fetch, "auto&& r = bins[n];", "auto&& r = bins[n].load();"},
                         });
}

TEST_CASE("only a mutable place can be changed") {
    support::check_rules(
        support::item_kernel,
        {
            {writing_a_constant, "const int k = 0; k = 1;", "int k = 0; k = 1;"},
            {writing_a_constant, "table[0] = 1;", "auto t = table; t[0] = 1;"},
            {writing_a_constant, "auto f = [=] { n = 1; };", "auto f = [&] { n = 1; };"},
            {writing_a_constant, "for (const auto& w : table) w = 1;", "std::array a{1, 2}; for (auto& w : a) w = 1;"},
            {not_assignable, "int k = 0; (n > 0 ? n : k) = 1;", "int k = 0; (n > 0 ? counts[i.x()] : k), k = 1;"},
            {not_assignable, "i.x() = 1;", "i.x() == 1;"},
            {not_assignable, "i = i;", "nd::index<2> j; j = i;"},
            {not_assignable, "auto a = image; a = image;", "auto a = image;"},
            {not_assignable, "n++++;", "n++;"},
            {not_assignable, "bump(n + 1);", "bump(n);"},
            {reference_may_dangle_or_alias, "const int& m = std::max(n, 1);", "const int m = std::max(n, 1);"},
            {reference_may_dangle_or_alias, "int k = 0; const int& m = n > 0 ? n : k;",
             "int k = 0; const int& m = n > 0 ? n : k + 0;"},
            {reference_may_dangle_or_alias, "const auto& e = std::array{1, 2}[n];",
             "const auto e = std::array{1, 2}[n];"},
        });
}

TEST_CASE("only vectors of integers mix without a cast") {
    support::check_rules(
        support::item_kernel,
        {
            {no_conversion, "nd::uchar2 v = nd::float2(x);", "nd::uchar2 v = nd::int2(n);"},
            {no_conversion, "nd::uchar2 v = nd::int3(n);", "nd::uchar3 v = nd::int3(n);"},
            {invalid_operands, "nd::uchar2(n) + nd::float2(n);", "nd::uchar2(n) + nd::long2(n);"},
            {invalid_operands, "nd::uchar2 v; x > 0 ? v + v : v;", "nd::uchar2 v; x > 0 ? v + v : nd::int2(v);"},
        });
}

TEST_CASE("the unknown type of a template's constant matters beside lanes as beside a scalar") {
    const auto with_lanes = [](const char* body) {
        return support::function_text<void(ndsafe::int2)>(ndsafe::detail::text("[](nd::vec<T, N> v) {", body, "}"));
    };
    support::check_rules(with_lanes,
                         {
                             {constant_needs_a_cast_to_fix_its_type, "v = v / N;", "v = v * N;"},
                             {constant_needs_a_cast_to_fix_its_type, "v /= N;", "v /= int(N);"},
                             {constant_needs_a_cast_to_fix_its_type, "auto w = v * N;", "auto w = nd::float2(v) * N;"},
                             {constant_needs_a_cast_to_fix_its_type, "v.x = (v * N).x / 2;", "v.x = (v * N).x * 2;"},
                         });
}

TEST_CASE("a call cannot change what a reference parameter may have chosen") {
    support::check_rules(
        support::item_kernel,
        {
            {reference_may_dangle_or_alias, "int k = 1; [&](const int& m) { k = 5; x = m; }(std::min(n, k));",
             "int k = 1; [&](int m) { k = 5; x = m; }(std::min(n, k));"},
            {reference_may_dangle_or_alias, "int k = 1; [](const int& m, int& to) { to = 5 + m; }(x > 0 ? n : k, k);",
             "int k = 1, j; [](const int& m, int& to) { to = 5 + m; }(x > 0 ? n : k, j);"},
            {reference_may_dangle_or_alias, "[&](const int& m) { counts[i.x()] = m; }(std::max(counts[i.x()], 0));",
             "[&](const int& m) { result[i] = m; }(std::max(counts[i.x()], 0));"},
            {reference_may_dangle_or_alias, "const int& m = {std::max(n, 1)};", "const long& m = {std::max(n, 1)};"},
            {order_of_evaluation_is_unspecified, "long k = 0; [](const long long&, long) {}(k, k++);",
             "long k = 0; [](const long&, long) {}(k, k++);"},
        });
}

} // namespace conversions_tests
