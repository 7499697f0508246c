#pragma once

#include <ndsafe/core/error.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/capture_list.hpp>
#include <ndsafe/language/definition.hpp>
#include <ndsafe/language/device_function.hpp>
#include <ndsafe/language/lambda_check.hpp>
#include <ndsafe/language/library/complex.hpp>
#include <ndsafe/language/library/geometry.hpp>
#include <ndsafe/language/library/philox.hpp>
#include <ndsafe/language/module.hpp>
#include <ndsafe/language/namesakes.hpp>
#include <ndsafe/language/signature.hpp>

#include <memory>
#include <string>
#include <tuple>
#include <utility>

namespace ndsafe {

/// A kernel or a function whose text is known only at run time. It obeys the rules of NDSAFE_LAMBDA, and runs only on
/// a device.
template <class Signature>
    requires detail::described<Signature>
class lambda;

template <class Result, class... Parameters>
class lambda<Result(Parameters...)> {
public:
    using signature = Result(Parameters...);

    /// Throws a `source_error` that points at the place if `text` is not a valid lambda with this signature.
    explicit lambda(std::string text)
        : definition_{detail::define(std::move(text), "the text of an nd::lambda", detail::type_of<signature>, {}, {},
                                     detail::library_modules<lambda>)} {}

    // There is no move, which would leave a lambda without a definition.
    lambda(const lambda&) = default;
    lambda& operator=(const lambda&) = default;
    ~lambda() = default;

    /// Lets a closure call this on a device. On the host it throws `argument_error`.
    Result operator()(Parameters... /*arguments*/) const {
        throw argument_error{"an nd::lambda has only text, so the host cannot call it; run it on a queue, or write it "
                             "with NDSAFE_LAMBDA"};
    }

    const std::shared_ptr<const detail::definition>& definition() const { return definition_; }
    const std::tuple<>& captures() const { return captures_; }

private:
    std::shared_ptr<const detail::definition> definition_;
    std::tuple<> captures_;
};

} // namespace ndsafe

// With this g++ reports a refusal at the user's line, and adds no notes on the macros below. It still warns about the
// lambdas that they are given.
#pragma GCC system_header

/// Makes a kernel, or a function for kernels and algorithms, from a lambda that captures nothing. The host can call it
/// too. Whatever a device cannot run is a compile error that names the rule.
#define NDSAFE_LAMBDA ::ndsafe::detail::check_lambda<__LINE__> NDSAFE_DETAIL_LAMBDA

/// The same for a lambda that captures values, tables and other device functions by copy, as in
/// `NDSAFE_CLOSURE((gain, square), (float x) { return gain * square(x); })`. The values reach the device as arguments,
/// unless the closure is made at compile time. An entry such as `constexpr N` or `constexpr physics::dt` brings in a
/// template's parameter or a constant as a constant.
#define NDSAFE_CLOSURE ::ndsafe::detail::check_lambda<__LINE__> NDSAFE_DETAIL_CLOSURE

// Those two leave their arguments to these, because in a macro with arguments clang's __LINE__ is the last line.
#define NDSAFE_DETAIL_LAMBDA(...)                                                                                      \
    (NDSAFE_DETAIL_SOURCE("", (), __VA_ARGS__), NDSAFE_DETAIL_STRUCT_FINDER, __VA_ARGS__).ndsafe_kernel()
#define NDSAFE_DETAIL_CLOSURE(names, ...)                                                                              \
    (NDSAFE_DETAIL_SOURCE("[]", names, __VA_ARGS__), NDSAFE_DETAIL_STRUCT_FINDER,                                      \
     [NDSAFE_DETAIL_COPIES names] __VA_ARGS__, ::std::make_tuple(NDSAFE_DETAIL_VALUES names))                          \
        .ndsafe_kernel()

// By this level the user's own macros are expanded, so the front end reads what the host compiles.
#define NDSAFE_DETAIL_SOURCE(prefix, names, ...)                                                                       \
    [] {                                                                                                               \
        static_assert(                                                                                                 \
            ::ndsafe::detail::are_plain_names(#names),                                                                 \
            "a capture is a plain name; write `constexpr` before a qualified constant, or capture a local copy");      \
        return ::ndsafe::detail::record_source(prefix #__VA_ARGS__, __FILE__ NDSAFE_DETAIL_NAMES names);               \
    }
