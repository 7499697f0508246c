#pragma once

#include <ndsafe/algorithm/numbers.hpp>
#include <ndsafe/core/extent.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/core/vec.hpp>
#include <ndsafe/language/lambda.hpp>

#include <array>
#include <cstddef>

// An operation is a tag with a `traits` member and a function `steps<T>(extent)`, whose steps are device functions.
// The host calls the same functions for the last few partial results, so each operation is written once.

namespace ndsafe {

namespace detail {

struct reduce_traits {
    const char* name;
    bool needs_elements = false;   // it has no answer for an empty input
    bool numbers_elements = false; // it looks at positions, so the axes cannot be reordered
    bool combines_on_host = true;  // a fold's function may exist only on devices
};

template <class Accumulator, class Lift, class Merge, class Combine, class Finish>
struct reduce_steps {
    using accumulator = Accumulator;

    Accumulator identity;
    Lift lift;       // from an element and its number, x fastest, to an accumulator or a scalar that converts to one
    Merge merge;     // a cheaper `combine`, for a few lifted elements in the order of their numbers
    Combine combine; // associative and commutative
    Finish finish;   // from an accumulator to the result
};

template <class Accumulator, class Lift, class Merge, class Combine, class Finish>
reduce_steps(Accumulator, Lift, Merge, Combine, Finish) -> reduce_steps<Accumulator, Lift, Merge, Combine, Finish>;

/// Steps whose accumulator can stand for more than their result can hold. Finishing one that does is a `bounds_error`.
template <class Steps, class Fits>
struct checked_steps : Steps {
    Fits fits; // from an accumulator to whether its result is exact
};

template <class Steps, class Fits>
checked_steps(Steps, Fits) -> checked_steps<Steps, Fits>;

template <class Steps>
concept has_check = requires(const Steps& steps) { steps.fits; };

template <class From, class To>
inline constexpr auto lift_by_cast = NDSAFE_LAMBDA([](From x, ndsafe::index_t) -> To { return static_cast<To>(x); });

template <class From, class To>
inline constexpr auto finish_by_cast = NDSAFE_LAMBDA([](From total) -> To { return static_cast<To>(total); });

template <class Totals, class Combine>
auto combine_lanes(const Combine& combine) {
    return NDSAFE_CLOSURE((combine), (Totals a, Totals b)->Totals {
        for (std::size_t k = 0; k < a.size(); ++k)
            a[k] = combine(a[k], b[k]);
        return a;
    });
}

/// The steps for vectors of `Lanes` that reduce each lane with the steps for scalars.
template <class Vector, class Steps>
auto for_each_lane(const Steps& steps) {
    using Totals = std::array<typename Steps::accumulator, std::size_t{Vector::lanes}>;
    using Result = vec<decltype(steps.finish(steps.identity)), Vector::lanes>;
    const auto& lift = steps.lift;
    const auto& finish = steps.finish;
    Totals identity;
    identity.fill(steps.identity);
    return reduce_steps{identity,
                        NDSAFE_CLOSURE((lift),
                                       (const Vector& x, ndsafe::index_t number)->Totals {
                                           Totals lanes{};
                                           for (std::size_t k = 0; k < lanes.size(); ++k)
                                               lanes[k] = lift(x[k], number);
                                           return lanes;
                                       }),
                        combine_lanes<Totals>(steps.merge), combine_lanes<Totals>(steps.combine),
                        NDSAFE_CLOSURE((finish), (Totals totals)->Result {
                            Result lanes{};
                            for (std::size_t k = 0; k < totals.size(); ++k)
                                lanes[k] = finish(totals[k]);
                            return lanes;
                        })};
}

/// The same for steps with a check, which every lane must pass.
template <class Vector, class Steps, class Fits>
auto for_each_lane(const checked_steps<Steps, Fits>& steps) {
    using Totals = std::array<typename Steps::accumulator, std::size_t{Vector::lanes}>;
    const Fits& fits = steps.fits;
    return checked_steps{for_each_lane<Vector>(static_cast<const Steps&>(steps)),
                         NDSAFE_CLOSURE((fits), (Totals totals)->bool {
                             bool all_fit = true;
                             for (std::size_t k = 0; k < totals.size(); ++k)
                                 all_fit = fits(totals[k]) && all_fit;
                             return all_fit;
                         })};
}

/// The same steps for elements that `convert` turns into those which they take.
template <class Element, class Steps, class Convert>
auto taking(const Steps& steps, const Convert& convert) {
    using Lifted = decltype(steps.lift(convert(Element{}), 0));
    const auto& lift = steps.lift;
    return reduce_steps{
        steps.identity,
        NDSAFE_CLOSURE((lift, convert),
                       (Element x, ndsafe::index_t number)->Lifted { return lift(convert(x), number); }),
        steps.merge, steps.combine, steps.finish};
}

/// The same steps with their result passed through `convert`.
template <class Steps, class Convert>
auto giving(const Steps& steps, const Convert& convert) {
    using Total = typename Steps::accumulator;
    using Result = decltype(convert(steps.finish(steps.identity)));
    const auto& finish = steps.finish;
    return reduce_steps{steps.identity, steps.lift, steps.merge, steps.combine,
                        NDSAFE_CLOSURE((finish, convert), (Total total)->Result { return convert(finish(total)); })};
}

/// Gives `Operation`, which has `scalar_steps<T>()`, its steps for scalars and for vectors. Halves take those of
/// floats.
template <class Operation>
struct lane_wise_operation {
    template <class T, int Rank>
        requires(number<T> || is_vec<T>)
    static auto steps(const extent<Rank>& /*elements*/) {
        if constexpr (is_vec<T>)
            return for_each_lane<T>(Operation::template scalar_steps<typename T::value_type>());
        else if constexpr (std::same_as<T, half>)
            return taking<T>(Operation::template scalar_steps<float>(), finish_by_cast<T, float>);
        else
            return Operation::template scalar_steps<T>();
    }
};

} // namespace detail

/// An operation that can reduce elements of type `T`.
template <class Operation, class T>
concept reduces = requires(const Operation& operation) { operation.template steps<T>(extent<1>{}); };

} // namespace ndsafe
