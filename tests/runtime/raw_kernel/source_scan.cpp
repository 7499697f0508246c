#include <ndsafe/runtime/raw_kernel/source_scan.hpp>

#include <doctest/doctest.h>

#include <cstddef>
#include <string>

namespace source_scan_tests {

using ndsafe::detail::text;
using ndsafe::detail::opencl_c::kernel_facts;

/// Of the kernel `f`, in a source without #if, for which no driver is needed.
kernel_facts scan(const std::string& source, const char* options = "") {
    return ndsafe::detail::opencl_c::scan_kernel(source, "f", options, {});
}

kernel_facts scan_body(const std::string& body, const std::string& before = "", const char* options = "") {
    return scan(text(before, "\nkernel void f(global int* p, global int* q, int n) {\n", body, "\n}"), options);
}

std::string groups(const std::string& body, const std::string& before = "", const char* options = "") {
    return scan_body(body, before, options).sees_groups;
}

std::string repeated(const char* piece, int times) {
    std::string all;
    for (int k = 0; k < times; ++k)
        all += piece;
    return all;
}

TEST_CASE("every way to tell the group size is found") {
    for (const char* name : {"get_local_id", "get_local_size", "get_local_linear_id", "get_enqueued_local_size",
                             "get_group_id", "get_num_groups", "barrier", "work_group_reduce_add", "sub_group_any",
                             "get_max_sub_group_size", "intel_sub_group_shuffle", "async_work_group_copy", "asm"})
        CHECK(groups(text(name, "(0);")) == text("it uses ", name));
    CHECK(groups("__local int x;") == "it uses __local");
    CHECK(groups("tile x;", "typedef local int tile[4];") == "it uses local");
    CHECK(scan("kernel void f(local int* tile) {}").sees_groups == "it uses local");

    const kernel_facts sized = scan_body("p[0] = get_global_size(0);");
    CHECK(sized.sees_groups.empty());
    CHECK(sized.sees_enqueues == "it uses get_global_size");
}

TEST_CASE("comments, strings, similar names and neighbours do not count") {
    const auto ignores_axes = [](const char* body, const char* before = "") {
        return scan_body(body, before, "-DUNUSED=barrier(0) -I include").sees_enqueues.empty();
    };
    CHECK(ignores_axes(
        "// no barrier() here \\\r\n nor local here\r\n /* get_local_id(0) ?? */ printf(\"\\\" barrier()\");"));
    CHECK(ignores_axes("int locale, barrier, work_group_size; s.local_id = get_global_id(0);"));
    CHECK(ignores_axes("int sum = 0; p[sum] = 1;", "kernel void sum(local int* x) { barrier(1); }"));
    CHECK(ignores_axes("get_local_mean(p);", "int get_local_mean(global int* x) { return x[0]; }"));
    CHECK(ignores_axes("", "void g(local int*); typedef struct { local int* x; } s; struct t { local int* x; };"));
    CHECK(ignores_axes("", "#define ID(a) get_##a(0)\nkernel void g() { ID(local_id); }"));
    CHECK(ignores_axes("NAME(barrier(0));", "#define NAME(a) printf(#a)"));
    CHECK(ignores_axes("SYNC;", "#define SYNC barrier(0)\n#undef SYNC\n#define SYNC"));
    CHECK(ignores_axes("n = n;", "#define n m\n#define m n"));
    CHECK(scan("__attribute__((work_group_size_hint(8, 1, 1))) kernel void f() {}").sees_enqueues.empty());
}

TEST_CASE("calls and macros are followed, however they are spelled") {
    const std::string found = "it uses get_local_id";
    CHECK(groups("get_lo\\\ncal_id(0);") == found);
    CHECK(groups("get_lo\\ \r\ncal_id(0);") == found);
    CHECK(groups("// a line that ends with CR alone\r get_local_id(0);") == found);
    CHECK(groups("c = '\"'; /*/ */ (get_local_id)(0); d = '\"';") == found);
    CHECK(groups("ID(0);", "\xEF\xBB\xBF# /**/ define ID get_local_id") == found);
    CHECK(groups("ID(local_id);", "#define ID(a) get_##a(0)") == found);
    CHECK(groups("ID(, local_id);", "%:define ID(a, b) get_%:%:a%:%:b(0)") == found);
    CHECK(groups("CALL(get_local_id, 0);", "#define CALL(f, ...) f(__VA_ARGS__)") == found);
    CHECK(groups("JOIN(get_, WHICH)(0);", "#define PASTE(a, b) a##b\n#define JOIN(a, b) PASTE(a, b)",
                 "-D WHICH=local_id") == found);
    CHECK(groups("ID(0);", "", "-I a//b -D\"ID(a)=1 + get_local_id(a)\"") == found);
    CHECK(groups("a();", "int b(void); int a(void) <% return b(); %> int b(void) { return get_local_id(0); }") ==
          found);
    CHECK(groups("a();", "real (a)(void) { return get_local_id(0); }") == found);
    CHECK(groups("get_local_id(0);", "__attribute__((overloadable)) int get_local_id(float2 x) { return 0; }") ==
          found);
    CHECK(scan("#define MAKE(name, id) kernel void name() { id(0); }\nMAKE(f, get_local_id)").sees_groups == found);
    CHECK(scan("#define MAKE(name, id) kernel void name() { id(0); }\nMAKE(g, get_local_id) MAKE(f, abs)")
              .sees_groups.empty());
}

TEST_CASE("a text that cannot be followed is taken to tell its group size") {
    CHECK(scan("").sees_groups == "its source is not available");
    CHECK(scan("kernel void g() {}").sees_groups == "its definition was not found in its source");
    CHECK(groups("", "# /**/ include \"a.h\"") == "its source uses #include");
    CHECK(groups("", "", "-include a.h") == "its build options have -include");
    CHECK(groups("// ?\?/\n") == "its source has trigraphs");
    CHECK(groups("J(__OPENCL_VERSION__);", "#define J(a) g##a") == "its source pastes __OPENCL_VERSION__ into a name");
    CHECK(groups("/* never closed") == "its brackets do not match");
}

TEST_CASE("nesting and expansion have limits, and long texts below them are followed") {
    CHECK(groups(repeated("(", 100'000)) == "its brackets nest more than 256 deep");
    CHECK(groups(repeated("S(", 300) + repeated(")", 300), "#define S(a) a") == "its macros nest more than 256 deep");
    std::string doubling = "#define M0\n", chain = "void g0(global int* x) { *x = get_group_id(1); }\n";
    for (int k = 1; k < 60; ++k)
        doubling += text("#define M", k, " M", k - 1, " M", k - 1, "\n");
    CHECK(groups("M59", doubling) == "its macros take more than 1048576 tokens");

    for (int k = 1; k <= 2000; ++k)
        chain += text("void g", k, "(global int* x) { g", k - 1, "(x); g", k - 1, "(x); }\n");
    const kernel_facts facts = scan_body("g2000(q);", chain);
    CHECK(facts.sees_groups == "it uses get_group_id");
    CHECK(facts.rank == 2);
    REQUIRE(facts.written.size() == 1);
    CHECK(facts.written[0] == 1);
}

TEST_CASE("the rank is that of the axes which the kernel plainly uses") {
    CHECK(scan_body("p[get_global_id(0)] = 2;", "kernel void g() { get_global_id(2); }").rank == 1);
    CHECK(scan_body("get_global_id(1u);").rank == 2);
    CHECK(scan_body("get_num_groups(0x2);").rank == 3);
    CHECK(scan_body("ID(Y);", "#define ID(a) get_global_id((a))", "-DY").rank == 2);
    CHECK(scan_body("id(2, 1);", "int id(int k, int axis) { return k + get_global_id(axis); }").rank == 2);
    CHECK(scan_body("id(1);", "int id(int axis) { return get_global_id(axis - 1); }").rank == 1);
    CHECK(scan_body("get_global_id(n); get_global_id(2 - 2);").rank == 1);
    CHECK(scan_body("if (get_work_dim() > 1) get_global_id(1);").rank == 1);
}

/// The names of the pointers that `body` writes through.
std::string written(const char* body) {
    std::string names;
    for (const std::size_t parameter : scan_body(body, R"(
            #define SET(a, i) ((a)[i] = 0)
            void move(global int* to, global int* from) { *to = *from; })")
                                           .written)
        names += "pqn"[parameter];
    return names;
}

TEST_CASE("plain writes are found") {
    for (const char* body : {"p[q[0]] = q[1];",
                             "p[0] += 1;",
                             "p[0] >>= 1;",
                             "if (n) *p = *q;",
                             "*p++ = *q++;",
                             "(*p)++;",
                             "--p[0];",
                             "*(p + n) = 1;",
                             "p->x = 1;",
                             "p[0].a[1].x = 1;",
                             "((global char*)p)[0] = 1;",
                             "*(global char*)p = 1;",
                             "atomic_inc(&p[q[0]]);",
                             "atom_add(p + 1, 1);",
                             "vstore4(vload4(0, q), 0, p);",
                             "sincos(1.0f, p);",
                             "SET(p, q[0]);",
                             "move(p + 1, q);",
                             "global int *from = q, *to = p + n; *to = *from;",
                             "global int* row; row = &p[n]; row[0] = 1;",
                             "p += n; p[0] = 1;",
                             "{ int p[2]; } p[0] = 1;",
                             "for (global int* at = p; at != q; ++at) *at = 0;",
                             "int old = p[0]++;",
                             "if (n) {} else *p = 1;"}) {
        INFO(std::string{body});
        CHECK(written(body) == "p");
    }
}

TEST_CASE("what only looks like a write is not one") {
    for (const char* body :
         {"n = p[0] == q[0];", "n = *p++;", "p++; ++q;", "if (p[0]) ++n;", "while (*p) --n;", "int a[2]; a[p[0]] = 1;",
          "{ int a[2], p[2]; p[0] = 1; }", "{ int* p = &n; *p = 1; }", "s.p[0] = 1;", "n = atomic_load(p);",
          "int x = p[0]; x = 2; x++;", "int4 v = vload4(0, p); v.x = 1;", "p = elsewhere; p[0] = 1;",
          "global int* at = p; if (n) at = elsewhere; *at = 1;", "*choose(p) = 1;", "// p[0] = 1;"}) {
        INFO(std::string{body});
        CHECK(written(body).empty());
    }
    CHECK(written("{ __attribute__((aligned(16))) int p[4]; p[0] = 1; }").empty());
}

} // namespace source_scan_tests
