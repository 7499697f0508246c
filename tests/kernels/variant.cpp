#include <ndsafe/kernels/variant.hpp>

#include <doctest/doctest.h>

#include <string>

namespace variant_tests {

namespace detail = ndsafe::detail;
namespace codegen = detail::codegen;

template <char Name>
struct sample_form {
    int width = 1;

    bool operator==(const sample_form&) const = default;
};

template <char Name>
codegen::generated_kernel write_kernel(const sample_form<Name>& form, const detail::ir::program& /*lowered*/,
                                       const detail::operands& /*all*/, const codegen::target& /*device*/) {
    codegen::generated_kernel made{};
    made.source = Name + std::to_string(form.width);
    return made;
}

template <char Name>
codegen::traits traits_of(const sample_form<Name>& form) {
    return {{"any", true}, {"wide", form.width > 1}};
}

TEST_CASE("variants are equal only if their forms have the same type and value") {
    const codegen::variant held{sample_form<'a'>{2}};
    CHECK(held == codegen::variant{sample_form<'a'>{2}});
    CHECK(held != codegen::variant{sample_form<'a'>{3}});
    CHECK(held != codegen::variant{sample_form<'b'>{2}});
    CHECK(held != codegen::variant{});
}

TEST_CASE("a variant writes and describes the form that it holds") {
    const codegen::variant held{sample_form<'b'>{2}};
    CHECK(held.write({}, {}, {}).source == "b2");
    CHECK(held.describe()[1].holds);
    CHECK(codegen::traits_of_all<sample_form<'a'>, sample_form<'b'>>().size() == 4);
}

} // namespace variant_tests
