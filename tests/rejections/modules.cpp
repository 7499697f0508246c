// What a module cannot hold, and what needs one.

#include "language_prelude.hpp"

// Change: `constexpr float` to `float`
// Error: module_variable_must_be_constant.*"gravity"
NDSAFE_MODULE(physics, inline constexpr float gravity = 9.81f;)

// Change: `return n * n` to `return n * steps(n - 1)`
// Error: recursion_is_not_allowed.*"steps".*"return n \* steps\(n - 1\);"
NDSAFE_MODULE(
    counting, inline int steps(int n) {
        if (n == 0) return 1;
        return n * n;
    })

// Change: `* T(2)` to `* scale`
// Error: name_is_not_visible_on_the_device.*"scale".*"return x \* scale;"
constexpr float scale = 2;
NDSAFE_MODULE(
    generic, template <class T> T doubled(T x) { return x * T(2); })
constexpr auto doubles = NDSAFE_LAMBDA([](float x) { return generic::doubled(x); });

// Change: `(square)` to `(halved)`
// Error: captured_function_needs_a_module
inline float halved(float x) {
    return x / 2;
}
constexpr auto captures_function = NDSAFE_CLOSURE((square), (float x) { return x; });
