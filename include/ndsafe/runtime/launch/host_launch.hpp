#pragma once

#include <ndsafe/core/error.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/language/definition.hpp>
#include <ndsafe/language/device_function.hpp>
#include <ndsafe/language/group.hpp>
#include <ndsafe/language/host_explanation.hpp>
#include <ndsafe/language/host_fault.hpp>
#include <ndsafe/language/item.hpp>
#include <ndsafe/range/nd_range.hpp>
#include <ndsafe/runtime/launch/arguments.hpp>
#include <ndsafe/runtime/launch/kernel_operands.hpp>
#include <ndsafe/runtime/launch/launch_checks.hpp>
#include <ndsafe/runtime/memory/view_of.hpp>
#include <ndsafe/runtime/queue/event.hpp>

#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace ndsafe {

struct host_t {
    explicit host_t() = default;
};

/// Takes the place of a queue, to run a kernel as plain C++ on the calling thread.
inline constexpr host_t host{};

namespace detail {

inline std::byte* host_pointer(const storage& memory, std::size_t position) {
    if (!memory.is_on_host() && memory.bytes > 0)
        throw argument_error{text("argument ", position,
                                  " is in device memory, which nd::host cannot reach; pass "
                                  "nd::view_of a host range, such as the one that to_vector() gives")};
    return memory.pointer;
}

template <class Parameter, class Argument>
Parameter host_argument(Argument& argument, std::size_t position) {
    if constexpr (accessor_parameter<Parameter>) {
        const auto elements = ndsafe::view_of(argument);
        void* const memory = host_pointer(*elements.memory(), position);
        return {static_cast<typename Parameter::value_type*>(memory), elements.shape(), static_cast<int>(position)};
    } else if constexpr (struct_of_views<Parameter>) {
        return [&]<std::size_t... K>(std::index_sequence<K...>) {
            return Parameter{host_argument<member_type<Parameter, K>>(std::get<K>(argument), position)...};
        }(each_member<Parameter>);
    } else {
        return convert_argument<Parameter>(argument, position);
    }
}

/// Calls `work` with each item or each group of a range, in memory order.
template <class Unit, int Rank, class Work>
void for_each_unit(const nd_range<Rank>& range, Work work) {
    using position = index<Rank>;
    if constexpr (std::same_as<Unit, item<Rank>>) {
        for_each_position(range.extent().axes(), [&](const shape_t& axes) {
            run_item(work, Unit{position::from_axes(axes), position{}, range.extent()});
        });
    } else {
        for_each_position(range.groups().axes(), [&](const shape_t& axes) {
            try {
                work(Unit{position::from_axes(axes), range.group_size(), range.extent()});
            } catch (host_fault& fault) {
                if (!fault.has_item) fault.record.item = axes;
                throw;
            }
        });
    }
}

template <class Signature>
struct host_launcher;

template <class Unit, class... Parameters>
struct host_launcher<void(Unit, Parameters...)> {
    template <int Rank, class Kernel, std::size_t... Positions, class... Arguments>
    static void run(const nd_range<Rank>& range, const Kernel& kernel, std::index_sequence<Positions...> /*positions*/,
                    Arguments&... arguments) {
        const std::tuple<std::remove_cvref_t<Parameters>...> bound{
            host_argument<std::remove_cvref_t<Parameters>>(arguments, Positions + 1)...};
        check_views({range.shape()}, kernel_operands(kernel, arguments...));
        try {
            for_each_unit<std::remove_cvref_t<Unit>>(
                range, [&](auto unit) { std::apply([&](auto... copies) { kernel(unit, copies...); }, bound); });
        } catch (const host_fault& fault) {
            throw explain(fault, *kernel.definition());
        }
    }
};

} // namespace detail

/// Runs a kernel on the host, one item at a time, for a debugger or a machine with no device. Its views are host views
/// or contiguous host ranges. A bad access throws `bounds_error` at once.
template <launch_range Range, device_function Kernel, class... Arguments>
event launch(host_t /*host*/, const Range& range, const Kernel& kernel, Arguments&&... arguments) {
    if constexpr (detail::launch_check<detail::runs_on::host, Range::rank, Kernel, Arguments...>::value)
        detail::host_launcher<typename Kernel::signature>::run(nd_range<Range::rank>{range}, kernel,
                                                               std::index_sequence_for<Arguments...>{}, arguments...);
    return {};
}

} // namespace ndsafe
