#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/ownership.hpp>
#include <ndsafe/ir/builtin.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/runtime/memory/view_of.hpp>

#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace ndsafe {

/// The most parts that one expression can have. An array is one part, and each operation on it adds two or more.
inline constexpr int max_expression_parts = 500;

/// Elements that are computed only when `copy`, `reduce` or `scatter` asks for them, inside that one kernel.
/// It keeps the arrays that it reads alive, and reads them as they are then. Named host ranges stay the caller's.
template <element T, int Rank = 1>
    requires(detail::rank_check<Rank>::is_valid && !std::is_const_v<T>)
class expression {
public:
    using value_type = T;
    static constexpr int rank = Rank;
    static constexpr bool is_expression = true;

    /// For the library's own use: it checks nothing.
    explicit expression(detail::operands parts) : parts_{std::move(parts)} {}

    // There is no move, which would leave an expression without parts.
    expression(const expression&) = default;
    expression& operator=(const expression&) = default;
    ~expression() = default;

    ndsafe::extent<Rank> extent() const { return ndsafe::extent<Rank>::from_axes(parts_[0].shape.extent); }
    index_t extent(int axis) const { return extent()[axis]; }

    /// The number of elements.
    index_t size() const { return parts_[0].shape.size(); }

    // For the library's own use. The first part is a view or a computed view.
    const detail::operands& parts() const { return parts_; }

private:
    detail::operands parts_;
};

namespace detail {

/// The most views in a kernel that joins work which could also run apart. Every device can pass a kernel this many.
inline constexpr index_t max_joined_views = 96;

template <class X>
inline constexpr bool is_lazy = false;
template <class T, int Rank>
inline constexpr bool is_lazy<expression<T, Rank>> = true;

} // namespace detail

/// An expression, an array, a view, a Boost.Compute vector or a contiguous host range.
template <class X>
concept expression_like = detail::is_lazy<std::remove_cvref_t<X>> || viewable<X>;

namespace detail {

/// A view of a temporary host range that keeps the range alive.
template <host_range Range>
operand adopt(Range&& range) {
    struct owner {
        std::remove_cvref_t<Range> elements;
        std::shared_ptr<storage> memory{};
    };
    const auto kept = share(new owner{std::forward<Range>(range)});
    operand result = operand_of(view_of(kept->elements));
    kept->memory = std::move(result.memory);
    result.memory = {kept, kept->memory.get()};
    return result;
}

template <class X>
struct expression_for {
    using type = expression<typename view_type<X>::value_type, view_type<X>::rank>;
};
template <class X>
    requires is_lazy<std::remove_cvref_t<X>>
struct expression_for<X> {
    using type = expression<typename std::remove_cvref_t<X>::value_type, std::remove_cvref_t<X>::rank>;
};

template <expression_like X>
using expression_type = typename expression_for<X>::type;

template <expression_like X>
using element_of = typename expression_type<X>::value_type;

template <expression_like X>
inline constexpr int rank_of = expression_type<X>::rank;

/// The parts of an expression: a reference to its own, or else one new part.
template <expression_like X>
decltype(auto) parts_of(X&& source) {
    if constexpr (is_lazy<std::remove_cvref_t<X>>)
        return source.parts();
    else if constexpr (host_range<X> && !lasting_host_range<X>)
        return sole_part(adopt(std::forward<X>(source)));
    else if constexpr (array_or_view<std::remove_cvref_t<X>>)
        return view_parts(source);
    else
        return view_parts(view_of(source));
}

/// A reference to `source` if it is an expression already.
template <expression_like X>
decltype(auto) as_expression(X&& source) {
    if constexpr (is_lazy<std::remove_cvref_t<X>>)
        return std::as_const(source);
    else
        return expression_type<X>{parts_of(std::forward<X>(source))};
}

/// The extent of a view or a computed view, for messages.
inline std::string extent_text(const operand& part) {
    return join(part.shape.extent, part.rank, "x");
}

/// The rank and extent of a computed view.
struct domain {
    int rank;
    shape_t extent;

    bool operator==(const domain&) const = default;
};

inline domain domain_of(const operands& parts) {
    return {parts[0].rank, parts[0].shape.extent};
}

/// The view whose element at an index is what the text `element_at` returns for it. The text may call that type `T`.
NDSAFE_DETAIL_ENTRY operands computed_view(const builtin& element_at, const type& element, const domain& over,
                                           std::span<const capture> captures, const type& real = type_of<float>) {
    std::size_t count = 2;
    for (const capture& captured : captures)
        count += captured.parts.size();
    if (count > max_expression_parts)
        throw limit_error{text(element_at.where(), " would make an expression of ", count, " parts, and the limit is ",
                               max_expression_parts, "; nd::evaluate some of it into an array first")};

    operands parts;
    parts.reserve(count);
    operand& root = parts.push_default();
    root.kind = operand_kind::computed;
    root.of = &element;
    root.rank = over.rank;
    root.descendants = static_cast<int>(count - 1);
    root.shape = layout::dense(over.extent);
    append_builtin(parts, element_at, {element, position_type(type_kind::index, over.rank)}, captures,
                   {{"T", &element}, {"Real", &real}});
    return parts;
}

inline operands computed_view(const builtin& element_at, const type& element, const domain& over,
                              std::initializer_list<capture> captures) {
    return computed_view(element_at, element, over, std::span{captures.begin(), captures.size()});
}

} // namespace detail

} // namespace ndsafe
