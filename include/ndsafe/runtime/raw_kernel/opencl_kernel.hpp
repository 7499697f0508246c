#pragma once

#include <ndsafe/core/ownership.hpp>
#include <ndsafe/range/nd_range.hpp>
#include <ndsafe/runtime/launch/arguments.hpp>
#include <ndsafe/runtime/memory/view_of.hpp>
#include <ndsafe/runtime/raw_kernel/arguments.hpp>
#include <ndsafe/runtime/raw_kernel/geometry.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>

namespace ndsafe {

/// A `local T*` parameter of an `nd::opencl_kernel`, and the argument that says how many elements each group gets.
template <element T>
class local_memory {
public:
    using value_type = T;

    template <integer Count>
    constexpr explicit local_memory(Count count) : count_{count} {}

    constexpr index_t size() const { return count_.size(); }

private:
    extent<1> count_;
};

namespace detail {

template <class Parameter>
inline constexpr bool is_local_memory = false;
template <class T>
inline constexpr bool is_local_memory<local_memory<T>> = true;

template <class Parameter>
constexpr raw_parameter describe_raw_parameter() {
    if constexpr (is_local_memory<Parameter>) {
        return {raw_passing::local, &type_of<typename Parameter::value_type>};
    } else if constexpr (accessor_parameter<Parameter>) {
        constexpr const type& accessor = type_of<Parameter>;
        static_assert(accessor.element->kind != type_kind::vector || accessor.element->count != 3,
                      "an OpenCL C kernel pads three lanes to four, but arrays pack them; pass the lanes with as<T>()");
        return {accessor.kind == type_kind::in    ? raw_passing::in
                : accessor.kind == type_kind::out ? raw_passing::out
                                                  : raw_passing::inout,
                accessor.element};
    } else {
        return {raw_passing::value, &type_of<Parameter>};
    }
}

template <class Parameter, class Argument>
raw_argument make_raw_argument(Argument& argument, std::size_t position) {
    static_assert(!lazy_argument<Argument>, "an OpenCL C kernel cannot read an expression; use nd::evaluate first");
    if constexpr (is_local_memory<Parameter>) {
        return {.shape = layout::dense(shape_t::sizes(argument.size()))};
    } else if constexpr (!accessor_parameter<Parameter>) {
        const auto value = convert_argument<Parameter>(argument, position);
        std::string bytes{reinterpret_cast<const char*>(&value), sizeof value};
        bytes.resize(to_size(size_in_opencl_c(type_of<Parameter>)));
        return {.value = std::move(bytes)};
    } else if constexpr (viewable<Argument>) {
        const auto elements = ndsafe::view_of(argument);
        return {.memory = elements.memory(), .shape = elements.shape()};
    }
}

inline event launch_raw(const queue& q, const range_shape& range, const std::shared_ptr<const raw_definition>& code,
                        std::span<const raw_argument> values) {
    submission door{q};
    const prepared_kernel& prepared = prepared_for(q, door, code);
    const raw_arguments arguments{q, *code, prepared, values};
    arguments.check();
    const exact_range exact = plan_exactly(q, to_grid(range), prepared, code->where);
    arguments.bind(door);
    for_each_exact_grid(exact,
                        [&](const grid& items) { door.enqueue(prepared.kernel.get(), items, code->where, false); });
    return door.finish_event();
}

} // namespace detail

/// What an OpenCL C kernel can take: `nd::in`, `nd::out`, `nd::inout` or `nd::atomic` for a pointer to global or
/// constant memory, `nd::local_memory`, or a value.
template <class Parameter>
concept opencl_parameter =
    detail::accessor_parameter<Parameter> || detail::is_local_memory<Parameter> || element<Parameter>;

/// An existing OpenCL C kernel. Its signature, its range and the device's limits are checked, but not its accesses.
/// It is built at its first launch on a device. Copies are cheap, and threads and queues may share one.
template <opencl_parameter... Parameters>
class opencl_kernel {
public:
    /// The kernel `name` in `source`, which is OpenCL C 1.2 unless `options` has a -cl-std.
    opencl_kernel(const std::string& source, std::string name, std::string options = {})
        : code_{detail::share(
              new detail::raw_definition{.name = std::move(name),
                                         .source = std::string{detail::opencl_c::without_byte_order_mark(source)},
                                         .options = std::move(options),
                                         .parameters = parameters})} {}

    /// A kernel that is already built, for the queues of its context. The arguments set on it are left alone.
    explicit opencl_kernel(const boost::compute::kernel& built)
        : code_{detail::share_handles(new detail::raw_definition{detail::define_from(built, parameters)})} {}

    // Moving copies, so that no kernel is ever empty.
    opencl_kernel(const opencl_kernel&) = default;
    opencl_kernel& operator=(const opencl_kernel&) = default;
    ~opencl_kernel() = default;

    // For the library's own use.
    const std::shared_ptr<const detail::raw_definition>& code() const { return code_; }

private:
    static constexpr std::array<detail::raw_parameter, sizeof...(Parameters)> parameters{
        detail::describe_raw_parameter<Parameters>()...};

    std::shared_ptr<const detail::raw_definition> code_;
};

/// Runs exactly the items of `range`. If the group size does not divide it, the remainder gets enqueues of its own,
/// provided that the kernel could not tell; otherwise that is a `limit_error`. A kernel that can tell its group size
/// needs one in `range`, unless it has a reqd_work_group_size.
template <launch_range Range, class... Parameters, class... Arguments>
event launch(const queue& q, const Range& range, const opencl_kernel<Parameters...>& kernel, Arguments&&... arguments) {
    static_assert(Range::rank <= detail::grid_rank, "an OpenCL C kernel takes a range of rank 1 to 3");
    if constexpr (detail::arguments_check<detail::runs_on::device, void(Parameters...), Arguments...>::value) {
        [[maybe_unused]] std::size_t position = 0;
        const std::array<detail::raw_argument, sizeof...(Parameters)> values{
            detail::make_raw_argument<Parameters>(arguments, ++position)...};
        return detail::launch_raw(q, range.shape(), kernel.code(), values);
    } else {
        return {};
    }
}

} // namespace ndsafe
