#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/ownership.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/definition.hpp>
#include <ndsafe/language/device_function.hpp>
#include <ndsafe/language/signature.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace ndsafe::detail {

struct lambda_source {
    front_end::word text;
    const char* file;
    std::span<const front_end::module_outline* const> modules{};
};

/// What the macros record about a lambda. A captureless lambda, called `Source` below, returns it.
template <std::size_t CaptureCount>
struct recorded_source : lambda_source {
    named_type captures[CaptureCount + 1]; // one more than needed, because an array cannot be empty
};

template <class... Names>
constexpr recorded_source<sizeof...(Names)> record_source(front_end::word text, const char* file, Names... captures) {
    return {{text, file}, {captures...}};
}

template <class... Captures>
constexpr std::array<named_type, sizeof...(Captures)>
named_captures([[maybe_unused]] recorded_source<sizeof...(Captures)> source) {
    [[maybe_unused]] named_type* next = source.captures;
    return {(next->of = &type_of<Captures>, *next++)...};
}

/// The result is never freed, so that the destructor of a static object can still launch.
NDSAFE_DETAIL_ENTRY const std::shared_ptr<const definition>*
define_for_good(const lambda_source& source, int line, const type& signature, std::span<const named_type> captures) {
    std::string_view file = source.file;
    file.remove_prefix(file.find_last_of("/\\") + 1);
    const type_kind first = signature.count > 0 ? signature.fields[0].of->kind : type_kind::none;
    const bool is_kernel =
        (first == type_kind::item || first == type_kind::group) && signature.element->kind == type_kind::none;
    return new std::shared_ptr<const definition>{
        borrowed(new definition{std::string{source.text.view()},
                                text(is_kernel ? "the kernel at " : "the function at ", file, ":", line),
                                signature,
                                captures,
                                {},
                                source.modules})};
}

/// What NDSAFE_LAMBDA and NDSAFE_CLOSURE make: a host lambda, its text and the values that it captures.
template <class Signature, int Line, class Source, class Host, class... Captures>
class compiled_lambda;

template <class Result, class... Parameters, int Line, class Source, class Host, class... Captures>
class compiled_lambda<Result(Parameters...), Line, Source, Host, Captures...> {
public:
    using signature = Result(Parameters...);

    constexpr compiled_lambda(const Host& host, const std::tuple<Captures...>& captures)
        : host_{host}, captures_{captures} {}

    /// Runs the lambda on the host.
    constexpr Result operator()(Parameters... arguments) const { return host_(std::forward<Parameters>(arguments)...); }

    const std::shared_ptr<const detail::definition>& definition() const {
        static const auto* const parsed =
            define_for_good(Source{}(), Line, type_of<signature>, named_captures<Captures...>(Source{}()));
        return *parsed;
    }

    constexpr const std::tuple<Captures...>& captures() const { return captures_; }

    /// Whether the capture at `position` had its value at compile time.
    bool captures_constant(std::size_t position) const {
        static constexpr auto source = Source{}();
        return is_constant_ || source.captures[position].constant_as != constancy::none;
    }

    /// The macros call this. The type of a refused lambda lacks it, and so the compiler prints that type.
    constexpr compiled_lambda ndsafe_kernel() const { return *this; }

private:
    Host host_;
    std::tuple<Captures...> captures_;
    bool is_constant_ = std::is_constant_evaluated();
};

} // namespace ndsafe::detail
