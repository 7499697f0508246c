#pragma once

#include <ndsafe/algorithm/element_wise.hpp>
#include <ndsafe/algorithm/function_parts.hpp>
#include <ndsafe/algorithm/maths.hpp>
#include <ndsafe/algorithm/operand_types.hpp>
#include <ndsafe/language/lambda.hpp>
#include <ndsafe/language/library/complex.hpp>
#include <ndsafe/language/module.hpp>

#include <complex>
#include <concepts>
#include <utility>

// The functions of <complex> that the kernel language has, as expressions.

namespace ndsafe {

namespace detail {

template <class X>
concept complex_expression = own_expression<X> && complex_number<element_of<X>>;

template <class Radius, class Angle>
concept polar_inputs = maths_inputs<2, Radius, Angle> && std::floating_point<maths_operand<Radius, Angle>>;

template <class Radius, class Angle>
    requires polar_inputs<Radius, Angle>
struct polar_outcome {
    using type = expression_over<std::complex<maths_operand<Radius, Angle>>, Radius, Angle>;
};

} // namespace detail

namespace maths {

/// `Result` is `Z`, a complex number, or `Part`, the type of its parts.
#define NDSAFE_DETAIL_COMPLEX(name, Result, cost)                                                                      \
    template <detail::complex_expression Source, class Z = detail::element_of<Source>,                                 \
              class Part = typename Z::value_type>                                                                     \
    expression<Result, detail::rank_of<Source>> name(Source&& source) {                                                \
        const auto function = NDSAFE_LAMBDA([](Z z) { return std::name(z); });                                         \
        return expression<Result, detail::rank_of<Source>>{                                                            \
            detail::element_wise({"nd::" #name, "[](nd::index<Rank> i) { return function(source[i]); }"},              \
                                 detail::type_of<Result>, detail::cost,                                                \
                                 {{"source", detail::parts_of(std::forward<Source>(source))},                          \
                                  {"function", detail::function_parts(function)}})};                                   \
    }

NDSAFE_DETAIL_COMPLEX(real, Part, no_cost)
NDSAFE_DETAIL_COMPLEX(imag, Part, no_cost)
NDSAFE_DETAIL_COMPLEX(norm, Part, operator_cost)
NDSAFE_DETAIL_COMPLEX(abs, Part, maths_cost)
NDSAFE_DETAIL_COMPLEX(arg, Part, maths_cost)
NDSAFE_DETAIL_COMPLEX(conj, Z, operator_cost)
NDSAFE_DETAIL_COMPLEX(exp, Z, maths_cost)
NDSAFE_DETAIL_COMPLEX(log, Z, maths_cost)
NDSAFE_DETAIL_COMPLEX(sqrt, Z, maths_cost)

#undef NDSAFE_DETAIL_COMPLEX

/// The complex numbers with these magnitudes and angles.
template <class Radius, class Angle>
    requires detail::polar_inputs<Radius, Angle>
typename detail::polar_outcome<Radius, Angle>::type polar(Radius&& radius, Angle&& angle) {
    using Part = detail::maths_operand<Radius, Angle>;
    using other = detail::other_side<Radius, Angle>;
    using detail::operand_parts, detail::arithmetic;
    const auto function = NDSAFE_LAMBDA([](Part r, Part theta) { return std::polar(r, theta); });
    return typename detail::polar_outcome<Radius, Angle>::type{detail::element_wise(
        {"nd::polar", "[](nd::index<Rank> i) { return function(radius[i], angle[i]); }"},
        detail::type_of<std::complex<Part>>, detail::maths_cost,
        {{"radius", operand_parts<arithmetic::wrapping, other>("nd::polar", std::forward<Radius>(radius))},
         {"angle", operand_parts<arithmetic::wrapping, other>("nd::polar", std::forward<Angle>(angle))},
         {"function", detail::function_parts(function)}})};
}

} // namespace maths

} // namespace ndsafe
