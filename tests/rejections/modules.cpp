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

// A module of over 500 lines fits the default limits on constant evaluation.
#define LINES_17(n)                                                                                                    \
    constexpr std::array<float, 4> table_##n{1.0f, 2.0f, 3.0f, 4.0f};                                                  \
    enum class kind_##n : std::uint8_t{first, second};                                                                 \
    struct point_##n {                                                                                                 \
        float x = 0, y = 0;                                                                                            \
        float dot(const point_##n& other) const {                                                                      \
            return x * other.x + y * other.y;                                                                          \
        }                                                                                                              \
    };                                                                                                                 \
    inline point_##n operator*(point_##n a, float s) {                                                                 \
        return {a.x * s, a.y * s};                                                                                     \
    }                                                                                                                  \
    inline float walk_##n(float a, kind_##n kind) {                                                                    \
        point_##n sum{a, 2 * a};                                                                                       \
        for (const float weight : table_##n) {                                                                         \
            if (kind != kind_##n::second)                                                                              \
                sum = sum * std::max(weight, a);                                                                       \
            else                                                                                                       \
                sum.y -= std::sqrt(std::abs(sum.x + sum.y));                                                           \
        }                                                                                                              \
        return sum.dot(sum);                                                                                           \
    }
#define LINES_85(n) LINES_17(n##1) LINES_17(n##2) LINES_17(n##3) LINES_17(n##4) LINES_17(n##5)
NDSAFE_MODULE(large, LINES_85(1) LINES_85(2) LINES_85(3) LINES_85(4) LINES_85(5) LINES_85(6))
constexpr auto walks = NDSAFE_LAMBDA([](float x) { return large::walk_65(x, large::kind_65::first); });
