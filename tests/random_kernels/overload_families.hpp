#pragma once

#include <string>
#include <vector>

// The parameters and the arguments that random overload sets and their calls are made of.

namespace random_kernels {

/// The `digest` is an integer made from the parameter, whose name is `@`. `T` is a template's type.
struct parameter_type {
    std::string name;
    std::string digest = "0";
    bool is_template = false;
};

/// Types that compete for the same arguments, and such arguments.
struct family {
    std::vector<parameter_type> types;
    std::vector<std::string> arguments;
};

/// What every module starts with.
inline constexpr const char* overload_types = R"(
enum plain { first, second };
enum narrow : std::uint8_t { third = 3 };
enum wide : long { fourth = 4 };
enum whole : unsigned { fifth = 5 };
enum class scoped : short { sixth = 6 };
struct point { int x = 1, y = 2; };
struct length { int x; explicit length(int v) : x(v) {} };
constexpr short small = 7;
inline const point fixed_point() { return {}; }
inline const int& same(const int& v) { return v; }
)";

/// What stands before the calls, on the host and in the kernel.
inline constexpr const char* overload_variables = R"(
bool vb = n > 0; char vc = 'a'; signed char vsc = -n; unsigned char vuc = 200; short vs = -300; unsigned short vus = 60000;
int vi = n; const int ci = n + 1; unsigned vu = n; long vl = n; const long cl = 9; long long vll = n;
unsigned long vul = n; float vf = 2.5f; const float cf = n; double vd = 3.5; nd::half vh = 1.5f; int& ri = vi;
m::plain ve = m::second; m::narrow vn = m::third; m::point vp; const m::point cp{}; auto [bx, by] = cp;
nd::int2 i2{n, 2}; const nd::uchar2 c2{1, 2}; nd::float2 f2{1, 2}; nd::float3 f3{}; nd::long2 l2{};
std::array<int, 2> a2{n, 1}; const std::array<float, 3> a3{}; std::pair<int, float> pr{n, 2};
std::complex<float> zf{1, 2}; const std::complex<double> zd{3, 4}; nd::index<2> at = i;
auto object = m::holder_of(n); const auto constant = object;
)";

inline const parameter_type deduced{"T", "int(sizeof(T) + 20 * std::is_signed_v<T> + 40 * std::is_integral_v<T>)",
                                    true};

// clang-format off
inline const std::vector<family> families{
    {{{"bool", "@"}, {"char", "@"}, {"signed char", "@"}, {"unsigned char", "@"}, {"short", "@"}, {"int", "@"},
      {"int", "@"}, {"unsigned", "int(@ % 997)"}, {"long", "int(@ % 997)"}, {"long long", "int(@ % 997)"},
      {"unsigned long", "int(@ % 997)"}, {"float", "(@ > 2)"}, {"double", "(@ > 2)"}, {"nd::half", "(@ > 2)"}, deduced},
     {"vb", "vc", "vsc", "vuc", "vs", "vus", "vi", "ci", "ri", "vu", "vl", "cl", "vll", "vul", "vf", "cf", "vd", "vh",
      "1", "2u", "3L", "4LL", "'c'", "true", "1.5f", "2.5", "+vc", "vs + vs", "vu + vl", "vll + vul", "vh * 2", "+vh",
      "vi < 2", "(vb ? vs : vs)", "(vb ? vi : ci)", "(vb ? vc : vuc)", "(vb, vi)", "sizeof(vi)", "i.x()", "a2[0]",
      "a2.size()", "a3[1]", "i2.x", "c2[0]", "vp.x", "cp.y", "bx", "pr.second", "zf.real()", "m::small", "{}", "{vs}",
      "m::same(vi)", "std::min(vi, vi)", "std::abs(vs)", "std::lround(vf)", "std::sqrt(vi * 0 + 4)", "m::point{}.x",
      "source[0]", "both[0]", "source.clamped(1)", "source.size()", "nd::dot(c2, c2)", "vl << vb", "ve", "m::fourth"}},
    {{{"m::plain", "int(@)"}, {"m::narrow", "int(@)"}, {"m::scoped", "int(@)"}, {"bool", "@"}, {"unsigned char", "@"},
      {"short", "@"}, {"int", "@"}, {"unsigned", "int(@)"}, {"long", "int(@)"}, {"unsigned long", "int(@)"},
      {"double", "int(@)"}, deduced},
     {"ve", "vn", "m::first", "m::third", "m::fourth", "m::fifth", "m::scoped::sixth", "+ve", "+vn", "m::fifth + 1",
      "ve | ve", "(vb ? ve : m::first)", "(vb ? vn : vuc)", "(vb ? ve : 1)", "m::narrow(vi)", "vi", "vuc", "{}"}},
    {{{"nd::int2", "@.x"}, {"nd::uchar2", "@.x"}, {"nd::long2", "int(@.x)"}, {"nd::float2", "int(@.x)"}, {"nd::float3"},
      {"nd::vec<T, 2>", "int(sizeof(T))", true}, {"nd::index<2>"}, {"nd::item<2>"}, {"nd::extent<2>"}, {"int", "@"},
      {"float", "int(@)"}, deduced},
     {"i2", "c2", "f2", "f3", "l2", "c2 + c2", "-c2", "i2 * vl", "f2 * 2", "nd::min(c2, c2)", "nd::abs(c2)", "at", "i",
      "i.extent()", "{1, 2}", "vi", "vf", "nd::int2{}"}},
    {{{"m::point", "@.x"}, {"m::length", "@.x"}, {"std::array<int, 2>", "@[0]"},
      {"std::array<T, 3>", "int(sizeof(T))", true}, {"std::pair<int, float>", "@.first"},
      {"std::pair<long, double>", "int(@.first)"}, {"std::pair<T, T>", "int(sizeof(T))", true},
      {"std::complex<float>", "int(@.real())"}, {"std::complex<double>", "int(@.real())"},
      {"std::complex<T>", "int(sizeof(T))", true}, {"double", "int(@)"}, {"int", "@"}, deduced},
     {"vp", "cp", "m::point{}", "m::fixed_point()", "(vb ? vp : cp)", "m::length(2)", "a2", "a3", "pr",
      "std::make_pair(vi, ci)", "std::make_pair(vl, vd)", "zf", "zd", "zf * zf", "std::conj(zd)", "std::norm(zf)",
      "{1, 2}", "{}", "vi", "vf"}},
    {{{"nd::in<int>", "@[0]"}, {"nd::inout<int>", "int(@.size())"}, {"nd::out<int>", "int(@.size())"},
      {"nd::in<float>"}, {"nd::in<T>", "int(sizeof(T))", true}, {"nd::inout<T>", "int(sizeof(T))", true},
      {"T", "0", true}, {"int", "@"}},
     {"source", "both", "vi", "both[0]"}},
};
// clang-format on

} // namespace random_kernels
