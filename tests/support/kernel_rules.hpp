#pragma once

#include <support/kernel_text.hpp>

#include <doctest/doctest.h>

#include <initializer_list>
#include <string>

namespace support {

/// A text that breaks a rule, and a twin that differs little and breaks none.
struct rule_case {
    ndsafe::kernel_rule broken;
    const char* refused;
    const char* twin;
};

inline void check_verdict(const kernel_text& kernel, ndsafe::kernel_rule expected) {
    const auto analysis = analyze(kernel);
    const bool is_accepted = analysis.failure().broken == ndsafe::kernel_rule::none;
    INFO(kernel.text.substr(0, 400));
    INFO((is_accepted ? "accepted" : ndsafe::detail::front_end::explain(analysis.failure(), kernel.text, "the test")));
    CHECK(analysis.failure().broken == expected);
}

/// `surround` makes a `kernel_text` of each piece of text.
template <class Surround>
void check_rules(Surround surround, std::initializer_list<rule_case> cases) {
    for (const rule_case& next : cases) {
        check_verdict(surround(next.refused), next.broken);
        check_verdict(surround(next.twin), ndsafe::kernel_rule::none);
    }
}

} // namespace support
