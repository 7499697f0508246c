#include <ndsafe/core/text.hpp>

#include <doctest/doctest.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace text_tests {

TEST_CASE("text joins strings and integers of every width") {
    using ndsafe::detail::text;
    CHECK(text("a", std::string{"b"}, std::string_view{"cd"}.substr(0, 1), 0) == "abc0");
    CHECK(text(INT64_MIN, " ", UINT64_MAX) == "-9223372036854775808 18446744073709551615");
    CHECK(text(std::int8_t{-5}, " ", std::uint8_t{200}) == "-5 200");
}

} // namespace text_tests
