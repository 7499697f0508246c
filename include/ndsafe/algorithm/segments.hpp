#pragma once

#include <ndsafe/algorithm/lines.hpp>
#include <ndsafe/algorithm/reduce.hpp>
#include <ndsafe/algorithm/run_scan.hpp>
#include <ndsafe/core/entry.hpp>

#include <concepts>
#include <utility>

namespace ndsafe {

namespace refused {

template <class Given, class Rank>
struct offsets_must_be_integers_along_one_axis;

} // namespace refused

/// Divides elements, x fastest, into segments: the k-th is from `offsets[k]` up to `offsets[k + 1]`. It keeps the
/// offsets alive as an expression does, and reads them when it is used.
class segments {
public:
    /// Throws `argument_error` if there is not even one offset.
    template <expression_like Offsets>
    // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): the concept excludes `segments`
    explicit segments(Offsets&& offsets) : offsets_{detail::parts_of(std::forward<Offsets>(offsets))} {
        using given = detail::element_of<Offsets>;
        using problem =
            refused::offsets_must_be_integers_along_one_axis<given, refused::given<detail::rank_of<Offsets>>>;
        static_cast<void>(
            detail::check<std::conditional_t<integer<given> && detail::rank_of<Offsets> == 1, void, problem>*>::value);
        if (size() < 0)
            throw argument_error{"nd::segments needs one more offset than there are segments, but has none"};
    }

    // There is no move, which would leave it without parts.
    segments(const segments&) = default;
    segments& operator=(const segments&) = default;
    ~segments() = default;

    /// The number of segments.
    index_t size() const { return offsets_[0].shape.size() - 1; }

    // For the library's own use.
    const detail::operands& offsets() const { return offsets_; }

private:
    detail::operands offsets_;
};

namespace detail {

// Counts the segments that end before a tile of the merged line; see `kernels/scan/segments.hpp`. Whatever the offsets
// are, these counts rise from none to all.
inline constexpr const char* finding_starts =
    R"([](nd::item<1> tile, nd::out<nd::index_t> starts, nd::in<T> offsets, nd::index_t span, nd::index_t size) {
    const nd::index_t first = std::clamp(static_cast<nd::index_t>(offsets[0]), nd::index_t{0}, size);
    nd::index_t low = 0;
    for (nd::index_t high = offsets.extent(0) - 1; low < high;) {
        const nd::index_t middle = low + (high - low) / 2;
        const nd::index_t end = std::clamp(static_cast<nd::index_t>(offsets[middle + 1]), first, size);
        if (end - first + middle < tile.x() * span)
            low = middle + 1;
        else
            high = middle;
    }
    starts[tile] = low;
})";

inline constexpr const char* folding_segments =
    R"([](nd::item<1> k, nd::out<Result> results, nd::in<Offset> offsets) {
    const nd::index_t size = source.extent(0), begin = static_cast<nd::index_t>(offsets[k.x()]);
    const nd::index_t end = static_cast<nd::index_t>(offsets[k.x() + 1]);
    const bool is_good = begin >= 0 && begin <= end && end <= size;
    check(is_good, k.x(), begin, end, size);
    auto total = identity;
    for (nd::index_t at = begin; is_good && at < end; ++at)
        total = combine(total, lift(source(at$rest), at));
    results[k] = finish(total);
})";

/// For a fold that is not associative, whose steps start from its first value: one item takes each segment.
NDSAFE_DETAIL_COLD inline void fold_segments(const queue& q, const operands& line, const reduction& steps,
                                             const operand& offsets, const operand& results) {
    const type& number = type_of<index_t>;
    operands check, all;
    append_builtin(check,
                   {ir::segment_check_name, "[](bool is_good, Number k, Number begin, Number end, Number size) {}"},
                   {type_of<void>, type_of<bool>, number, number, number, number});
    const auto write = [&] { return fill(folding_segments, {{"rest", for_each_axis(line[0].rank - 1, "", ", 0")}}); };
    const capture captures[]{{"source", line},     {"check", check},           {"identity", steps.identity},
                             {"lift", steps.lift}, {"combine", steps.combine}, {"finish", steps.finish}};
    const type signature[]{type_of<void>, position_type(type_kind::item, 1)};
    const builtin_argument arguments[]{{type_kind::out, results}, {type_kind::in, offsets}};
    append_builtin(all, {{"nd::reduce", write}, signature, arguments, captures});
    dispatch(q, items_of(results), all);
}

/// All three are on the device, and the offsets are a view.
inline void reduce_line(const queue& q, const operands& line, const reduction& steps, const operand& offsets,
                        const operand& results) {
    operands all = with_steps(line, steps);
    const std::size_t starts = all.size() + 2;
    append_parts(all, operands{results, offsets, dense_view(type_of<index_t>, 1, shape_t::all(1))});
    append_constant(all, steps.traits.numbers_elements);
    tiled_launch launch{q, codegen::segment_schedule, std::move(all)};

    const operand found = scratch_view(q, type_of<index_t>, 1, shape_t::sizes(launch.plan().tiles + 1));
    dispatch(q, items_of(found),
             bind_kernel({"nd::reduce", finding_starts}, position_type(type_kind::item, 1),
                         {{type_kind::out, found},
                          {type_kind::in, offsets},
                          {type_kind::in, value_parts(launch.plan().span)},
                          {type_kind::in, value_parts(line[0].shape.size())}}));
    launch.all[starts].memory = found.memory;
    launch.run();
}

NDSAFE_DETAIL_ENTRY void reduce_segments(const queue& q, const operands& source, const reduction& steps,
                                         const segments& by, const operand& destination) {
    if (destination.shape.size() != by.size())
        throw argument_error{text("nd::reduce of ", by.size(),
                                  " segments needs a destination of that size, but its "
                                  "size is ",
                                  destination.shape.size())};
    if (by.size() == 0) return;
    const operands line = as_one_line(q, ready_to_fuse(q, source));
    const operand& given = by.offsets()[0];
    const operand offsets =
        given.kind == operand_kind::view && !is_off_device(given) ? given : evaluated(q, by.offsets());
    const bool is_direct =
        !is_host_view(destination) && !is_overwritten_by(line, destination) && !views_overlap(offsets, destination);
    const operand results = is_direct ? destination : temporary_like(q, destination);
    // How long the segments are shows only on the device, so none is refused as too long for a serial fold.
    if (order_of_lines(q, line, 0, steps, longest_serial_fold) == ordering::serial)
        fold_segments(q, line, from_the_left(steps), offsets, results);
    else
        reduce_line(q, line, steps, offsets, results);
    if (!is_direct) copy_parts(q, {results}, destination);
}

} // namespace detail

/// Reduces each segment into one element of `destination`, at one speed however uneven they are. It does not wait,
/// unless the destination is on the host. Offsets that fall or leave the source are a `bounds_error`.
///
/// An empty segment gives what an exclusive scan starts with. For `arg_min` and `arg_max`, whose positions are in the
/// source, it is a `bounds_error`.
template <expression_like Source, reduces<detail::element_of<Source>> Operation, viewable Destination>
void reduce(const queue& q, Source&& source, const Operation& operation, const segments& by,
            Destination&& destination) {
    using stored = detail::stored_type<reduce_result<Source, Operation>, Destination>;
    if constexpr (detail::destination_check<stored, 1, Destination>::value) {
        const detail::expression_type<Source>& elements = detail::as_expression(std::forward<Source>(source));
        detail::reduce_segments(q, elements.parts(),
                                detail::stored_reduction_of<stored>(elements, operation, detail::tiling::whole()).steps,
                                by, detail::destination_operand(destination));
    }
}

/// The same into a new array.
template <expression_like Source, reduces<detail::element_of<Source>> Operation>
array<reduce_result<Source, Operation>> reduce(const queue& q, Source&& source, const Operation& operation,
                                               const segments& by) {
    array<reduce_result<Source, Operation>> results{q, extent<1>{by.size()}, detail::uninitialized};
    ndsafe::reduce(q, std::forward<Source>(source), operation, by, results);
    return results;
}

} // namespace ndsafe
