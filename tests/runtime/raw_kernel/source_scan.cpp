#include <ndsafe/runtime/raw_kernel/source_scan.hpp>

#include <doctest/doctest.h>

namespace source_scan_tests {

using ndsafe::detail::obstacle_to_splitting;

TEST_CASE("comments, strings and similar names do not stop a kernel from being split") {
    CHECK(obstacle_to_splitting(R"(// no barrier here \
                                   nor local here
                                   /* get_local_id ## */ int locale = get_global_id(0); printf("\" barrier");)",
                                "-DN=4")
              .empty());
}

TEST_CASE("whatever reveals the enqueue is found, however it is spelled") {
    CHECK(obstacle_to_splitting("x = get_global_size(0);", "") == "its source uses get_global_size");
    CHECK(obstacle_to_splitting("x = get_lo\\\ncal_id(0);", "") == "its source uses get_local_id");
    CHECK(obstacle_to_splitting("c = '\"'; barrier(1); d = '\"';", "") == "its source uses barrier");
    CHECK(obstacle_to_splitting("/*/ */ __local int x;", "") == "its source uses __local");
    CHECK(obstacle_to_splitting("work_group_any(1)", "") == "its source uses work_group_any");
    CHECK(obstacle_to_splitting("# /**/ include \"a.h\"", "") == "its source uses #include");
    CHECK(obstacle_to_splitting("#define ID(a) get_##a", "") == "its source uses ##");
    CHECK(obstacle_to_splitting("#define ID(a) get_%:%:a", "") == "its source uses %:");
    CHECK(obstacle_to_splitting("ID(0)", "-I a//b -DID=get_group_id") == "its build options use get_group_id");
    CHECK(obstacle_to_splitting("", "") == "its source is not available");
    CHECK(obstacle_to_splitting("x /* never closed", "").empty());
}

} // namespace source_scan_tests
