// What a closure cannot capture, and what a captured value cannot do.

#include "language_prelude.hpp"

// Change: `constexpr physics` to `physics`
// Error: write `constexpr` before a qualified constant
namespace physics {
constexpr float step = 0.1F;
}
constexpr auto advance = NDSAFE_CLOSURE((constexpr physics::step), (float x) { return x + physics::step; });

// Change: `constexpr int gain` to `int gain`
// Error: capture_marked_constexpr_is_not_a_constant
constexpr int gain = 2;
const auto amplify = NDSAFE_CLOSURE((constexpr gain), (int k) { return gain * k; });

// Change: `constexpr Size` to ``
// Error: name_is_not_visible_on_the_device.*"Size"
template <int Size>
constexpr auto zeros = NDSAFE_CLOSURE((constexpr Size), () { return std::array<int, Size>{}[0]; });
static_assert(zeros<3>() == 0);

// Change: `{x}.value` to `{x}.twice()`
// Error: member_function_needs_a_module.*"twice"
struct number {
    float value;
    float twice() const { return 2 * value; }
};
NDSAFE_STRUCT(number, value)
constexpr auto calls_member = NDSAFE_LAMBDA([](float x, number) { return number{x}.value; });

// Change: `inout` to `out`
// Error: reading_an_out.*"for \(int k = 0; k < 3; \+\+k\) to\[i".*9\];"
constexpr auto long_statement = NDSAFE_LAMBDA([](nd::item<1> i, nd::inout<int> to, nd::in<int> from) {
    for (int k = 0; k < 3; ++k)
        to[i] += from[i.x() + 1] + from[i.x() + 2] + from[i.x() + 3] + from[i.x() + 4] + from[i.x() + 9];
});
