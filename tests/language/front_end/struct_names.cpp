#include <support/kernel_rules.hpp>

#include <doctest/doctest.h>

#include <string_view>

namespace struct_names_tests {

using enum ndsafe::kernel_rule;

namespace rgb {
struct pixel {
    float r, g, b;
};
NDSAFE_STRUCT(pixel, r, g, b)
} // namespace rgb

namespace bgr {
namespace {
struct pixel {
    float b, g, r;
};
NDSAFE_STRUCT(pixel, b, g, r)
} // namespace
} // namespace bgr

struct frame {
    struct corner {
        rgb::pixel colour;
    } first;
};
NDSAFE_STRUCT(frame::corner, colour)
NDSAFE_STRUCT(frame, first)

template <class Signature>
support::kernel_text with_body(std::string_view parameters, std::string_view body) {
    return support::function_text<Signature>(ndsafe::detail::text("[](", parameters, ") {", body, "}"));
}

TEST_CASE("a qualified name means a known struct only if the qualifiers are its own") {
    support::check_rules(
        [](const char* body) { return with_body<void(frame)>("frame f", body); },
        {
            {name_is_not_visible_on_the_device, "bgr::pixel p{};", "rgb::pixel p{};"},
            {name_is_not_visible_on_the_device, "gb::pixel p{};", "pixel p{};"},
            {name_is_not_visible_on_the_device, "::pixel p{};", "::int32_t p{};"},
            {name_is_not_visible_on_the_device, "::rgb::pixel p{};", "::struct_names_tests::rgb::pixel p{};"},
            {name_is_not_visible_on_the_device, "other::rgb::pixel p{};", "struct_names_tests::rgb::pixel p{};"},
            {name_is_not_visible_on_the_device, "rgb::corner c = f.first;", "frame::corner c = f.first;"},
        });
}

TEST_CASE("two structs of one name stay apart") {
    using signature = void(rgb::pixel, bgr::pixel);
    support::check_rules([](const char* body) { return with_body<signature>("auto a, auto b", body); },
                         {
                             {several_structs_have_this_name, "pixel p = a;", "decltype(a) p = a;"},
                             {several_structs_have_this_name, "sizeof(pixel);", "sizeof(bgr::pixel);"},
                             {no_conversion, "a = b;", "a = {b.r, b.g, b.b};"},
                             {no_conversion, "rgb::pixel p = b;", "bgr::pixel p = b;"},
                             {static_assertion_failed, "static_assert(std::is_same_v<rgb::pixel, bgr::pixel>);",
                              "static_assert(std::is_same_v<decltype(b), bgr::pixel>);"},
                         });
    support::check_rules([](const char* body) { return with_body<signature>("rgb::pixel a, pixel b", body); },
                         {{no_conversion, "pixel p = a;", "pixel p = b;"}});
    CHECK_THROWS_WITH_AS(
        ndsafe::detail::define("[](auto a, auto b) { b = a; }", "the test", ndsafe::detail::type_of<signature>),
        doctest::Contains("struct_names_tests::rgb::pixel does not convert to struct_names_tests::bgr::"),
        ndsafe::source_error);
}

template <class T>
struct pair {
    T first, second;
};
NDSAFE_STRUCT(pair<float>, first, second)

TEST_CASE("an instance of a template is known as the signature spells it") {
    support::check_rules(
        [](const char* body) { return with_body<void(ndsafe::inout<pair<float>>)>("nd::inout<pair<T>> a", body); },
        {
            {name_is_not_visible_on_the_device, "pair<int> z{1, 2};",
             "pair<T> z = a[0]; a[0] = pair<T>{z.second, z.first};"},
            {name_is_not_visible_on_the_device, "{ using T = int; pair<T> z{}; }",
             "{ using U = int; std::array<pair<T>, 2> z{}; }"},
        });
}

} // namespace struct_names_tests
