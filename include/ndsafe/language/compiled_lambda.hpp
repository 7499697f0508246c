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
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

namespace ndsafe::detail {

/// What the macros record about a lambda. A captureless lambda, called `Source` below, returns it.
struct lambda_source {
    // As an aggregate, this crashes g++ 16 when a macro is used in a template.
    constexpr lambda_source(front_end::word code, const char* path, std::initializer_list<front_end::word> names)
        : text{code}, file{path} {
        for (int next = 0; const front_end::word& name : names)
            capture_names[next++] = name;
    }

    front_end::word text;
    const char* file;
    front_end::word capture_names[64]{};
    std::span<const front_end::module_outline* const> modules{};
};

/// Whether a list of captures has no `a::b` and no `a.b`, of which a compiler's own errors do not name the cause.
constexpr bool are_plain_names(const char* list) {
    while (*list != '\0' && *list != ':' && *list != '.')
        ++list;
    return *list == '\0';
}

template <class... Captures>
constexpr std::array<named_type, sizeof...(Captures)> named_captures([[maybe_unused]] const lambda_source& source) {
    [[maybe_unused]] int next = 0;
    return {named_type{source.capture_names[next++].view(), &type_of<Captures>}...};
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

    /// The macros call this. The type of a refused lambda lacks it, and so the compiler prints that type.
    constexpr compiled_lambda ndsafe_kernel() const { return *this; }

private:
    Host host_;
    std::tuple<Captures...> captures_;
};

} // namespace ndsafe::detail
