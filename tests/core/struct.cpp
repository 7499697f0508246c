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

template <class Unit>
struct length {
    float value;
};

/// Declares structs that differ from those of another use only in their namespace.
#define NAMESAKES                                                                                                      \
    struct plain {                                                                                                     \
        float value;                                                                                                   \
    };                                                                                                                 \
    NDSAFE_STRUCT(plain, value)                                                                                        \
    struct outer {                                                                                                     \
        struct plain {                                                                                                 \
            float value;                                                                                               \
        } inner;                                                                                                       \
    };                                                                                                                 \
    NDSAFE_STRUCT(outer::plain, value)

namespace metric {
NAMESAKES
using distance = length<plain>;
NDSAFE_STRUCT(distance, value)
} // namespace metric

namespace imperial {
namespace {
NAMESAKES
using distance = length<plain>;
NDSAFE_STRUCT(distance, value)
} // namespace
} // namespace imperial

#undef NAMESAKES

static_assert(!same_type(type_of<metric::plain>, type_of<imperial::plain>));
static_assert(!same_type(type_of<metric::plain[2]>, type_of<imperial::plain[2]>));
static_assert(!same_type(type_of<metric::outer::plain>, type_of<imperial::outer::plain>));
static_assert(!same_type(type_of<metric::distance>, type_of<imperial::distance>));
static_assert(type_of<metric::outer::plain>.scope == "struct_tests::metric::outer::");
static_assert(type_of<metric::distance>.scope == "struct_tests::");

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
