#pragma once

#include <ndsafe/language/library/complex.hpp>
#include <ndsafe/language/library/geometry.hpp>
#include <ndsafe/language/library/philox.hpp>
#include <ndsafe/language/library/sampling.hpp>
#include <ndsafe/language/module.hpp>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fuzz {

namespace front_end = ndsafe::detail::front_end;

/// The module `m`, made from a string as NDSAFE_MODULE makes one from its text.
class leading_module {
public:
    explicit leading_module(std::string_view text)
        : text_{text}, entries_(front_end::most_entries_in(front_end::word{text_})),
          outline_{.name = "m",
                   .text = front_end::word{text_},
                   .key = front_end::key_of("m"),
                   .entries = entries_.data(),
                   .uses = library(),
                   .reader = &front_end::the_module_reader},
          modules_(library().begin(), library().end()) {
        modules_.push_back(&outline_);
    }
    leading_module(const leading_module&) = delete;
    leading_module& operator=(const leading_module&) = delete;

    /// Call this once, before a kernel uses the module. Throws `source_error` if the module breaks a rule.
    void check() {
        throw_if_broken(front_end::outliner{outline_.text, entries_.data(), outline_.index}.run());
        throw_if_broken(front_end::analysis{outline_, 0, outline_.index.count}.failure());
    }

    /// The library's modules and this one.
    std::span<const front_end::module_outline* const> modules() const { return modules_; }

private:
    static std::span<const front_end::module_outline* const> library() {
        return ndsafe::detail::library_modules<leading_module>;
    }

    void throw_if_broken(const front_end::rejection& failure) const {
        if (failure.broken != ndsafe::kernel_rule::none)
            throw ndsafe::source_error{front_end::explain(failure, text_, "the module")};
    }

    std::string text_;
    std::vector<front_end::module_entry> entries_;
    front_end::module_outline outline_;
    std::vector<const front_end::module_outline*> modules_;
};

} // namespace fuzz
