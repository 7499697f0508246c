#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/error.hpp>
#include <ndsafe/core/ownership.hpp>
#include <ndsafe/core/text.hpp>
#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/tree.hpp>
#include <ndsafe/language/signature.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

NDSAFE_DETAIL_COLD_BEGIN
#include <ndsafe/language/front_end/analysis.hpp>
#include <ndsafe/language/front_end/explanation.hpp>
NDSAFE_DETAIL_COLD_END

namespace ndsafe::detail {

/// The text of a kernel or a function, and its checked tree. It never changes, so threads may share it.
class definition {
public:
    /// Throws `source_error` unless `text` is a lambda of the kernel language with that signature.
    NDSAFE_DETAIL_COLD definition(std::string text, std::string where, const type& signature,
                                  std::span<const named_type> captures, std::span<const named_type> aliases,
                                  std::span<const front_end::module_outline* const> modules = {})
        : text_{std::move(text)}, where_{std::move(where)}, signature_{&signature},
          analysis_{text_.c_str(), text_.size(), signature, captures, aliases, {}, modules} {
        if (analysis_.failure().broken != kernel_rule::none)
            throw source_error{front_end::explain(analysis_.failure(), text_, where_)};
    }

    const tree& parsed() const { return analysis_.parsed(); }
    const std::string& source() const { return text_; }
    const type& signature() const { return *signature_; }

    /// What messages call it: "the kernel at lattice.cpp:31", or "nd::gather".
    const std::string& where() const { return where_; }

private:
    std::string text_;
    std::string where_;
    const type* signature_;
    front_end::analysis analysis_; // points into `text_`
};

/// Checks `text`, whose body may name the `captures` as constants and the `aliases` as types. Only a caller that gives
/// `modules` makes a program compile their reader.
NDSAFE_DETAIL_ENTRY std::shared_ptr<const definition>
define(std::string text, std::string where, const type& signature, std::initializer_list<named_type> captures = {},
       std::initializer_list<named_type> aliases = {}, std::span<const front_end::module_outline* const> modules = {}) {
    return share(new definition{std::move(text), std::move(where), signature, captures, aliases, modules});
}

} // namespace ndsafe::detail
