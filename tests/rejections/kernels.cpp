// C++ that the host compiles and a device cannot run.

#include "language_prelude.hpp"

// Change: `float& r = x` to `float* r = &x`
// Error: pointers_are_not_allowed.*"\*"
constexpr auto pointer = NDSAFE_LAMBDA([](float x) {
    float& r = x;
    return bool(r);
});

// Change: `nd::in<float>` to `const float*`
// Error: pointers_are_not_allowed, const float ?\*
constexpr auto pointer_parameter = NDSAFE_LAMBDA([](nd::in<float> values) { return values[0]; });

// Change: `auto&` to `auto`
// Error: pointers_are_not_allowed.*"table"
constexpr auto decay = NDSAFE_LAMBDA([] {
    int table[2]{};
    auto& same = table;
    return same[0];
});

// Change: `(void)int(1)` to `new int(1)`
// Error: new_and_delete_are_not_allowed.*"new"
constexpr auto allocation = NDSAFE_LAMBDA([] { (void)int(1); });

// Change: `) return` to `) throw`
// Error: exceptions_are_not_allowed.*"throw"
constexpr auto exception = NDSAFE_LAMBDA([](int k) {
    if (k < 0) return -k;
    return k;
});

// Change: `break;` to `goto out; out:`
// Error: goto_is_not_allowed.*"goto"
const auto jump = NDSAFE_LAMBDA([](int k) {
    while (k-- > 0)
        break;
    return k;
});

// Change: `(void)` to `assert`
// Error: assert_is_not_allowed
constexpr auto assertion = NDSAFE_LAMBDA([](int k) { (void)(k > 0); });

// Change: `int` to `static int`
// Error: static_locals_are_not_allowed.*"static"
const auto counter = NDSAFE_LAMBDA([] {
    int calls = 0;
    return ++calls;
});

// Change: `0.1` to `0.1L`
// Error: long_double_is_not_allowed
constexpr auto extended = NDSAFE_LAMBDA([](double x) { return static_cast<double>(x * 0.1); });

// Change: `NDSAFE_CLOSURE((host_table),` to `NDSAFE_LAMBDA([]`
// Error: name_is_not_visible_on_the_device.*"host_table"
constexpr std::array<float, 2> host_table{1, 2};
constexpr auto lookup = NDSAFE_CLOSURE((host_table), (std::size_t k) { return host_table[k]; });

// Change: `NDSAFE_CLOSURE((square),` to `NDSAFE_LAMBDA([]`
// Error: name_is_not_visible_on_the_device.*"square"
constexpr auto fourth_power = NDSAFE_CLOSURE((square), (float x) { return square(square(x)); });

// Change: `real x` to `float x`
// Error: name_is_not_visible_on_the_device.*"real"
using real = float;
constexpr auto alias = NDSAFE_LAMBDA([](real x) {
    const real half = x / 2;
    return half;
});

// Change: `std::sqrt` to `sqrt`
// Error: math_name_needs_std_prefix.*"sqrt"
constexpr auto root = NDSAFE_LAMBDA([](float x) { return std::sqrt(x); });

// Change: `abs(k)` to `rand()`
// Error: library_name_is_not_supported.*"rand"
constexpr auto noise = NDSAFE_LAMBDA([](int k) { return k + std::abs(k); });

// Change: `inout` to `in`
// Error: read-only|const value|const-qualified
constexpr auto write_in = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<float> source) { source[i] = 0; });

// Change: `inout` to `out`
// Error: reading_an_out.*"sums"
constexpr auto read_out = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<float> sums) { sums[i] += 1; });

// Change: `i.x()` to `0`
// Error: every_item_writes_the_same_element.*"total"
constexpr auto race = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<int> total) { total[i.x()] += 1; });

// Change: `3, 4` to `3`
// Error: wrong_rank.*expected<2>.*given<1>
constexpr auto flat_index = NDSAFE_LAMBDA([](nd::in<float, 2> image) { return image(3, 4); });

// Change: `{next(), next()}` to `(next(), next())`
// Error: order_of_evaluation_is_unspecified.*"state"
constexpr auto unordered = NDSAFE_LAMBDA([](int state) {
    const auto next = [&] { return ++state; };
    return nd::int2{next(), next()};
});

// Change: `{x, 1}` to `{x}`
// Error: struct_needs_every_member_initialized.*"gains"
struct gains {
    float left = 1, right = 1;
};
NDSAFE_STRUCT(gains, left, right)
constexpr auto defaults = NDSAFE_LAMBDA([](float x) -> gains { return {x, 1}; });

// Change: `%ld` to `%d`
// Error: format_does_not_match_argument.*"%d"
constexpr auto print = NDSAFE_LAMBDA([](nd::item<1> i) { std::printf("%ld\n", i.x()); });

// Change: `return 0;` to ``
// Error: missing_return
constexpr auto falls_off = NDSAFE_LAMBDA([](int k) {
    if (k > 0) return k;
    return 0;
});

// Change: `int x` to `auto x`
// Error: generic_lambdas_are_not_allowed
constexpr auto generic = NDSAFE_LAMBDA([](int x) { return x; });

// Change: `noexcept` to `mutable`
// Error: mutable_lambdas_are_not_allowed
constexpr auto stateful = NDSAFE_LAMBDA([](int k) noexcept { return k; });

// Change: `std::array<char, 4>` to `std::string`
// Error: parameter_type_is_not_supported, .*basic_string<
const auto of_text = NDSAFE_LAMBDA([](const std::array<char, 4>& name) { return name[0]; });

// Change: `std::array<float, 4>` to `std::vector<float>`
// Error: capture_type_is_not_supported, .*vector<float
auto with_weights(const std::array<float, 4>& weights) {
    return NDSAFE_CLOSURE((weights), (std::size_t k) { return weights[k]; });
}

// Change: `(k` to `(IN_4(k)`
// Error: nesting_is_too_deep.*expected<44>
#define IN_4(x) std::min(1, std::max(2, std::min(3, std::max(4, x))))
#define IN_20(x) IN_4(IN_4(IN_4(IN_4(IN_4(x)))))
constexpr auto nested = NDSAFE_LAMBDA([](int k) { return IN_20(IN_20(k)); });

// Change: `1` to `k + k`
// Error: chain_is_too_long.*expected<200>
#define SUM_4(x) x + x + x + x
#define SUM_64(x) SUM_4(SUM_4(SUM_4(x)))
constexpr auto chained = NDSAFE_LAMBDA([](int k) { return SUM_64(k + k + 1); });

// Change: `k = 0` to `TEST_32 k = 0`
// Error: chain_is_too_long.*expected<200>
#define TEST_4                                                                                                         \
    if (k == 1)                                                                                                        \
        k = 2;                                                                                                         \
    else if (k == 2)                                                                                                   \
        k = 3;                                                                                                         \
    else if (k == 3)                                                                                                   \
        k = 4;                                                                                                         \
    else if (k == 4)                                                                                                   \
        k = 5;                                                                                                         \
    else
#define TEST_32 TEST_4 TEST_4 TEST_4 TEST_4 TEST_4 TEST_4 TEST_4 TEST_4
#define TEST_192 TEST_32 TEST_32 TEST_32 TEST_32 TEST_32 TEST_32
constexpr auto tested = NDSAFE_LAMBDA([](int k) {
    TEST_192 k = 0;
    return k;
});

// Change: `LINES_300 result` to `LINES_300 LINES_300 LINES_300 LINES_300 result`
// Error: text_exceeds_the_compilers_constexpr_limit|too_many_tokens
#define FIVE_TIMES(lines) lines lines lines lines lines
#define LINE total += std::sqrt(image.clamped(i.x() - 1, i.y()) * 2.5f);
#define LINES_100 FIVE_TIMES(FIVE_TIMES(LINE LINE LINE LINE))
#define LINES_300 LINES_100 LINES_100 LINES_100
constexpr auto of_300_lines = NDSAFE_LAMBDA([](nd::item<2> i, nd::out<float, 2> result, nd::in<float, 2> image) {
    float total = 0;
    LINES_300 result[i] = total;
});

// Change: `rgb::pixel made` to `pixel made`
// Error: several_structs_have_this_name.*"pixel"
namespace bgr {
constexpr auto beside_a_namesake = NDSAFE_LAMBDA([](rgb::pixel given) {
    const rgb::pixel made{1, 2, 3};
    return given.r + made.r;
});
} // namespace bgr

// Change: `rgb {` to `bgr {`
// Error: several_structs_have_this_name.*"pixel"
namespace rgb {
inline float captures_a_namesake(::rgb::pixel tint) {
    return NDSAFE_CLOSURE((tint), () { return tint.r + pixel{1, 2, 3}.r; })();
}
} // namespace rgb

// Change: `nd::float4(pixel)` to `pixel`
// Error: lanes_differ_so_convert_the_vector_first
constexpr auto dimmed = NDSAFE_LAMBDA([](nd::uchar4 pixel) -> nd::float4 { return nd::float4(pixel) * 0.5f; });
