#pragma once

#include <ndsafe/algorithm/copy.hpp>
#include <ndsafe/algorithm/element_wise.hpp>
#include <ndsafe/algorithm/fill.hpp>
#include <ndsafe/algorithm/lazy_reduce.hpp>
#include <ndsafe/algorithm/statements/execute.hpp>
#include <ndsafe/algorithm/statements/statement.hpp>

#include <array>
#include <bit>
#include <cstring>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

namespace ndsafe {

namespace refused {

template <class Argument, class Given>
struct statement_must_be_an_nd_assign_or_a_whole_reduction;

} // namespace refused

/// What `nd::assign` gives. It does nothing until `nd::run` runs it, which may be many times. It keeps its arrays
/// alive, as an expression does.
class [[nodiscard]] assignment {
public:
    /// For the library's own use.
    explicit assignment(detail::statement erased) : statement_{std::move(erased)} {}

    // There is no move, which would leave an assignment without parts.
    assignment(const assignment&) = default;
    assignment& operator=(const assignment&) = default;
    ~assignment() = default;

    // For the library's own use.
    const detail::statement& statement() const { return statement_; }

private:
    detail::statement statement_;
};

/// The statement that does `nd::copy(q, source, destination)`, with the same rules. Extents that differ are an
/// `argument_error` at once.
template <viewable Destination, expression_like Source>
assignment assign(Destination&& destination, Source&& source) {
    if constexpr (detail::copy_check<Source, Destination>::value)
        return assignment{detail::assigning(detail::parts_of(std::forward<Source>(source)),
                                            detail::operand_of(view_of(destination)),
                                            detail::plain_range_of<Source, Destination>)};
    else
        return assignment{{}};
}

/// The statement that does `nd::fill(q, destination, value)`.
template <viewable Destination, detail::single_value Value = detail::element_of<Destination>>
assignment assign(Destination&& destination, const Value& value) {
    return ndsafe::assign(destination, detail::constant_like(destination, value));
}

namespace detail {

/// What `nd::run` returns for one statement.
template <class Statement>
struct returned_by {};
template <>
struct returned_by<assignment> {
    using type = std::tuple<>;
};
template <class T>
struct returned_by<whole_reduction<T>> {
    using type = std::tuple<T>;
};

template <class Statement>
concept runnable = requires { typename returned_by<Statement>::type; };

template <class... Statements>
using run_result = decltype(std::tuple_cat(std::declval<typename returned_by<Statements>::type>()...));

template <class... Statements, std::size_t... Positions>
constexpr auto statements_problem(std::index_sequence<Positions...> /*positions*/) {
    return first_problem(problem<std::conditional_t<runnable<Statements>, void,
                                                    refused::statement_must_be_an_nd_assign_or_a_whole_reduction<
                                                        refused::argument<Positions + 1>, Statements>>>...);
}

inline const statement& statement_of(const assignment& given) {
    return given.statement();
}

template <class T>
statement statement_of(const whole_reduction<T>& given) {
    return returning(given.parts());
}

template <class T>
T value_from_bytes(const std::string& bytes) {
    std::array<char, sizeof(T)> copied{};
    std::memcpy(copied.data(), bytes.data(), sizeof(T));
    return std::bit_cast<T>(copied);
}

template <class... Results>
std::tuple<Results...> typed_results(std::tuple<Results...>* /*type*/, const lean_vector<std::string>& values) {
    return [&]<std::size_t... K>(std::index_sequence<K...>) {
        return std::tuple<Results...>{value_from_bytes<Results>(values[K])...};
    }(std::index_sequence_for<Results...>{});
}

} // namespace detail

/// Runs the statements as if one after another, whatever overlaps, in as few passes over memory as that allows. Returns
/// the results of the whole reductions that are not assigned, and waits only for those or for host memory.
template <detail::runnable... Statements>
    requires(sizeof...(Statements) > 0)
detail::run_result<Statements...> run(const queue& q, const Statements&... statements) {
    return detail::typed_results(detail::problem<detail::run_result<Statements...>>,
                                 detail::run_statements(q, {detail::statement_of(statements)...}));
}

/// Names the argument that is no statement. It leaves alone the calls that are meant for a program's own `run`.
template <class Devices, class... Statements>
    requires(!(detail::runnable<Statements> && ...) &&
             ((detail::runnable<Statements> || detail::is_lazy<Statements>) || ...))
void run(const Devices& /*devices*/, const Statements&... /*statements*/) {
    using problem = decltype(detail::statements_problem<Statements...>(std::index_sequence_for<Statements...>{}));
    static_cast<void>(detail::check<problem>::value);
}

} // namespace ndsafe
