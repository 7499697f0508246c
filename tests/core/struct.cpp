#include <ndsafe/core/struct.hpp>

#include <doctest/doctest.h>

#include <cstdint>

namespace struct_tests {

namespace nd = ndsafe;
using nd::detail::type_of;

struct particle {
    int id;
    nd::float2 position;
    std::uint8_t flags[3];
};
NDSAFE_STRUCT(particle, flags, id, position)

struct bond {
    particle ends[2];
    double length = 1;
};
NDSAFE_STRUCT(bond, ends, length)

struct undeclared {
    int value;
};

static_assert(nd::element<particle> && nd::element<bond> && !nd::element<undeclared>);

TEST_CASE("a struct is described by the host's offsets, whatever the order of the list") {
    const nd::detail::type& described = type_of<particle>;
    CHECK(described.size == 24);
    REQUIRE(described.count == 3);
    CHECK((described.fields[0].name == "id" && described.fields[0].offset == 0));
    CHECK((described.fields[1].name == "position" && described.fields[1].offset == 8));
    CHECK((described.fields[2].name == "flags" && described.fields[2].offset == 16));
}

TEST_CASE("structs nest, and note their initialisers") {
    CHECK(same_type(*type_of<bond>.fields[0].of->element, type_of<particle>));
    CHECK(type_of<bond>.has_initializers);
    CHECK_FALSE(type_of<particle>.has_initializers);
}

} // namespace struct_tests
