#pragma once

#include <support/kernel_text.hpp>

#include <ndsafe/language/module.hpp>

#include <doctest/doctest.h>

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

// Modules whose text is given at run time, which costs a test no compile time.

namespace support {

namespace front_end = ndsafe::detail::front_end;

/// The module `m`.
class module_text {
public:
    explicit module_text(std::string text)
        : text_{std::move(text)}, entries_(front_end::most_entries_in(front_end::word{text_})),
          outline_{.name = "m",
                   .text = front_end::word{text_},
                   .key = front_end::key_of("m"),
                   .entries = entries_.data(),
                   .reader = &front_end::the_module_reader},
          refusal_{front_end::outliner{outline_.text, entries_.data(), outline_.index}.run()} {}
    module_text(const module_text&) = delete;
    module_text& operator=(const module_text&) = delete;

    const front_end::module_outline& outline() const { return outline_; }

    /// The first rule that the module or else a kernel breaks, and the message.
    std::pair<ndsafe::kernel_rule, std::string> judge(const kernel_text& kernel) const {
        if (refusal_.broken != ndsafe::kernel_rule::none) return verdict(refusal_, text_);
        const front_end::analysis whole{outline_, 0, outline_.index.count};
        if (whole.failure().broken != ndsafe::kernel_rule::none) return verdict(whole.failure(), text_);
        const front_end::module_outline* const modules[]{&outline_};
        const front_end::analysis use{
            kernel.text.c_str(), kernel.text.size(), *kernel.signature, sample_captures, {}, {}, modules};
        return verdict(use.failure(), kernel.text);
    }

private:
    static std::pair<ndsafe::kernel_rule, std::string> verdict(const front_end::rejection& failure,
                                                               const std::string& text) {
        return {failure.broken, front_end::explain(failure, text, "the test")};
    }

    std::string text_;
    std::vector<front_end::module_entry> entries_;
    front_end::module_outline outline_;
    front_end::rejection refusal_;
};

/// A module and a kernel's body that break a rule, and break none once `from` is changed `to` something else.
struct module_case {
    ndsafe::kernel_rule broken;
    std::string module;
    std::string body;
    std::string from;
    std::string to;
};

inline void check_modules(std::initializer_list<module_case> cases,
                          kernel_text (*surround)(std::string_view) = item_kernel) {
    for (module_case next : cases) {
        INFO(next.module, " | ", next.body);
        const auto [broken, message] = module_text{next.module}.judge(surround(next.body));
        CHECK_MESSAGE(broken == next.broken, message);
        std::string& changed = next.body.find(next.from) != std::string::npos ? next.body : next.module;
        changed.replace(changed.find(next.from), next.from.size(), next.to);
        const auto [twins, twins_message] = module_text{next.module}.judge(surround(next.body));
        CHECK_MESSAGE(twins == ndsafe::kernel_rule::none, twins_message);
    }
}

} // namespace support
