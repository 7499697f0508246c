#pragma once

#include <ndsafe/algorithm/destination.hpp>
#include <ndsafe/algorithm/reduce.hpp>
#include <ndsafe/algorithm/statements/host_total.hpp>
#include <ndsafe/algorithm/statements/reducer_launch.hpp>
#include <ndsafe/language/reducer.hpp>
#include <ndsafe/runtime/launch/host_launch.hpp>
#include <ndsafe/runtime/launch/launch.hpp>

#include <cstring>
#include <string>
#include <type_traits>
#include <utility>

// The argument of an `nd::reducer`, and the launches that take one.

namespace ndsafe {

namespace refused {

template <class Argument, class Operation, class Values>
struct reducer_takes_only_a_sum_product_minimum_or_maximum_of_these;

} // namespace refused

namespace detail {

/// The operations whose results depend on neither the order of the values nor their positions.
template <class Operation, class T>
concept suits_reducer = one_of<Operation, sum_t, product_t, minimum_t, maximum_t> && reduces<Operation, T>;

/// No launch knows how many values it will combine, so a sum of 32-bit integers has to be checked. Narrower ones would
/// take 2^48 values to overflow.
template <class Operation, class T>
using reducer_operation =
    std::conditional_t<sums_few<Operation, T> && sizeof(typename lane_of<T>::type) == 4, long_sum_t, Operation>;

NDSAFE_DETAIL_ENTRY operand one_element(operand destination) {
    if (destination.shape.size() != 1)
        throw argument_error{text("nd::reduce_into needs a destination of one element, but its extent is ",
                                  extent_text(destination), "; slice it")};
    return destination;
}

} // namespace detail

/// What `nd::reduce_into` gives. `Destination` is a view.
template <class Destination, class Operation>
class reducer_argument {
public:
    explicit reducer_argument(const Destination& destination)
        : destination_{detail::one_element(detail::operand_of(destination))} {}

    // The rest is for the library's own use. `T` is the type of the reducer's values.

    static constexpr bool is_reducer_argument = true;

    template <class Position, class T>
    static constexpr auto problem_for() {
        if constexpr (detail::suits_reducer<Operation, T>)
            return detail::destination_problem<
                detail::stored_type<typename detail::reduced<Operation, T, 1>::type, Destination>, Destination::rank,
                Destination>();
        else
            return detail::problem<
                refused::reducer_takes_only_a_sum_product_minimum_or_maximum_of_these<Position, Operation, T>>;
    }

    template <class T>
    static auto steps() {
        return detail::reducer_operation<Operation, T>::template steps<T>(extent<1>{});
    }

    template <class T>
    static void append_to(detail::operands& all) {
        using accumulator = typename decltype(steps<T>())::accumulator;
        detail::append_reducer(all, detail::erase_steps(Operation::traits, steps<T>(), false),
                               detail::type_of<detail::running_total<accumulator>>);
    }

    template <class T>
    detail::reducer_target target() const {
        const auto typed = steps<T>();
        return {
            {detail::erase_steps(Operation::traits, typed, true), detail::value_parts(typed.finish(typed.identity))},
            destination_};
    }

protected:
    detail::operand destination_;
};

/// The argument for a kernel's `nd::reducer`. The launch overwrites the one element of `destination` with what
/// `nd::reduce` would make of all the values, once every item has run.
template <viewable Destination, class Operation = sum_t>
reducer_argument<view_type<Destination>, Operation> reduce_into(Destination&& destination,
                                                                const Operation& /*operation*/ = {}) {
    return reducer_argument<view_type<Destination>, Operation>{view_of(destination)};
}

namespace detail {

template <class... Arguments>
concept has_reducer_argument = (for_reducer<Arguments> || ...);

/// `launch_check` has accepted the arguments, which must outlive the result.
template <device_function Kernel, class... Arguments>
reducer_launch reducer_launch_of(const range_shape& range, const Kernel& kernel, Arguments&... arguments) {
    reducer_launch made{range, kernel_operands(kernel, arguments...), {}};
    const auto add_target = [&]<class Parameter>(Parameter* /*type*/, const auto& argument) {
        if constexpr (reducer_parameter<Parameter>)
            made.targets.push_back(argument.template target<typename Parameter::value_type>());
    };
    [&]<class Unit, class... Parameters>(void (*)(Unit, Parameters...)) {
        (add_target(problem<std::remove_cvref_t<Parameters>>, arguments), ...);
    }(problem<typename Kernel::signature>);
    return made;
}

/// A reducer's argument for the length of a launch on the host.
template <class T, class Destination, class Operation>
class host_reducer : public reducer_argument<Destination, Operation> {
    using base = reducer_argument<Destination, Operation>;

public:
    host_reducer(const base& given, std::size_t position)
        : base{given}, memory_{host_pointer(*this->destination_.memory, position)} {}

    explicit operator reducer<T>() const { return total_.as_parameter(); }

    void store() const {
        const auto result = static_cast<typename Destination::value_type>(total_.result(Operation::traits.name));
        std::memcpy(memory_ + this->destination_.shape.offset * index_t{sizeof result}, &result, sizeof result);
    }

private:
    std::byte* memory_;
    mutable host_total<T, decltype(base::template steps<T>())> total_{base::template steps<T>()};
};

template <class Parameter, class Argument>
Argument& for_the_host(Argument& argument, std::size_t /*position*/) {
    return argument;
}

template <reducer_parameter Parameter, class Destination, class Operation>
host_reducer<typename Parameter::value_type, Destination, Operation>
reducer_for_the_host(const reducer_argument<Destination, Operation>& argument, std::size_t position) {
    return {argument, position};
}

template <reducer_parameter Parameter, class Argument>
auto for_the_host(Argument& argument, std::size_t position) {
    return reducer_for_the_host<Parameter>(argument, position);
}

template <int Rank, class Kernel, class Unit, class... Parameters, std::size_t... Positions, class... Arguments>
void reduce_on_host(const nd_range<Rank>& range, const Kernel& kernel, void (* /*signature*/)(Unit, Parameters...),
                    std::index_sequence<Positions...> positions, Arguments&... arguments) {
    reducer_launch_of(range.shape(), kernel, arguments...).check_not_empty();
    const auto store = [](const auto& each) {
        if constexpr (for_reducer<decltype(each)>) each.store();
    };
    [&](auto&&... bound) {
        host_launcher<typename Kernel::signature>::run(range, kernel, positions, bound...);
        (store(bound), ...);
    }(for_the_host<std::remove_cvref_t<Parameters>>(arguments, Positions + 1)...);
}

} // namespace detail

/// `launch` for an item kernel that has reducers. It does not wait, unless a destination is on the host.
template <launch_range Range, device_function Kernel, class... Arguments>
    requires detail::has_reducer_argument<Arguments...>
event launch(const queue& q, const Range& range, const Kernel& kernel, Arguments&&... arguments) {
    if constexpr (detail::launch_check<detail::runs_on::device, Range::rank, Kernel, Arguments...>::value)
        return detail::launch_with_reducers(q, detail::reducer_launch_of(range.shape(), kernel, arguments...));
    else
        return {};
}

template <launch_range Range, device_function Kernel, class... Arguments>
    requires detail::has_reducer_argument<Arguments...>
std::string source(const queue& q, const Range& range, const Kernel& kernel, Arguments&&... arguments) {
    if constexpr (detail::launch_check<detail::runs_on::device, Range::rank, Kernel, Arguments...>::value)
        return detail::source_with_reducers(q, detail::reducer_launch_of(range.shape(), kernel, arguments...));
    else
        return {};
}

template <launch_range Range, device_function Kernel, class... Arguments>
    requires detail::has_reducer_argument<Arguments...>
event launch(host_t /*host*/, const Range& range, const Kernel& kernel, Arguments&&... arguments) {
    if constexpr (detail::launch_check<detail::runs_on::host, Range::rank, Kernel, Arguments...>::value)
        detail::reduce_on_host(nd_range<Range::rank>{range}, kernel, detail::problem<typename Kernel::signature>,
                               std::index_sequence_for<Arguments...>{}, arguments...);
    return {};
}

} // namespace ndsafe
