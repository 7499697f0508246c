#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/struct.hpp>
#include <ndsafe/language/definition.hpp>
#include <ndsafe/language/lambda_check.hpp>
#include <ndsafe/language/module_lookup.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

NDSAFE_DETAIL_COLD_BEGIN
#include <ndsafe/language/front_end/modules/outliner.hpp>
#include <ndsafe/language/front_end/modules/reader.hpp>
NDSAFE_DETAIL_COLD_END

/// Defines the namespace `name`, whose constants, types and functions kernels and later modules can use by their full
/// names. Write it at global scope. Whatever a device cannot run is a compile error that names the rule.
#define NDSAFE_MODULE(name, ...) NDSAFE_DETAIL_MODULE(name, __VA_ARGS__)
#define NDSAFE_DETAIL_MODULE(space, ...)                                                                               \
    NDSAFE_DETAIL_UNCHECKED_MODULE(space, __VA_ARGS__)                                                                 \
    static_assert(::ndsafe::detail::check_module<::ndsafe::detail::front_end::key_of(#space)>().ndsafe_module());

namespace ndsafe::detail {

/// The entries of a module, with room to spare.
template <std::size_t Capacity>
struct module_draft {
    front_end::module_entry entries[Capacity]{};
    front_end::module_index index{};
    verdict outcome{};

    constexpr explicit module_draft(front_end::word text)
        : outcome{verdict_of(front_end::outliner{text, entries, index}.run(), text)} {}
};

template <std::uint64_t Key>
struct drafted_module {
    static constexpr std::uint64_t key = Key;
    static constexpr front_end::word text = module_text<Key>::text;
    static constexpr module_keys keys = keys_in(text, module_text<Key>::name, {});

    static constexpr auto drafted() { return module_draft<front_end::most_entries_in(text)>{text}; }
};

template <std::uint64_t Key>
inline constexpr auto draft_of = drafted_module<Key>::drafted();

template <std::uint64_t Key>
struct outlined_module {
    static constexpr auto entries = [] {
        std::array<front_end::module_entry, static_cast<std::size_t>(draft_of<Key>.index.count) + 1> exact{};
        front_end::module_entry* const first = exact.data();
        for (int k = 0; k < draft_of<Key>.index.count; ++k)
            first[k] = draft_of<Key>.entries[k];
        return exact;
    }();

    static constexpr front_end::module_outline outline{module_text<Key>::name,
                                                       module_text<Key>::text,
                                                       Key,
                                                       entries.data(),
                                                       draft_of<Key>.index,
                                                       modules_among<drafted_module<Key>>,
                                                       &front_end::the_module_reader};
};

/// The compilers limit each constant evaluation, so a module is checked in parts of about this many characters.
inline constexpr int module_part_size = 4'000;

constexpr verdict judge(const front_end::module_outline& module, int first, int end) {
    const front_end::analysis analysis{module, first, end};
    return verdict_of(analysis.failure(), module.text);
}

template <std::uint64_t Key, int First>
struct module_part {
    static constexpr int end = front_end::end_of_part(outlined_module<Key>::outline, First, module_part_size);

    static constexpr verdict judged() { return judge(outlined_module<Key>::outline, First, end); }
};

struct accepted_module {
    /// The macro calls this. The type of a refusal lacks it, and so the compiler prints that type.
    static constexpr bool ndsafe_module() { return true; }
};

template <std::uint64_t Key, int First>
constexpr auto check_module_parts() {
    using part = module_part<Key, First>;
    constexpr kernel_rule broken = decltype(broken_rule<part>(0))::value;
    if constexpr (broken == kernel_rule::text_exceeds_the_compilers_constexpr_limit)
        return refused::kernel<broken>{};
    else if constexpr (broken != kernel_rule::none)
        return refusal_for<verdict_on<part>>();
    else if constexpr (part::end < draft_of<Key>.index.count)
        return check_module_parts<Key, part::end>();
    else
        return accepted_module{};
}

template <std::uint64_t Key>
inline constexpr verdict verdict_on_outline = draft_of<Key>.outcome;

/// Gives an `accepted_module`, or an object whose type says what is wrong.
template <std::uint64_t Key>
constexpr auto check_module() {
    if constexpr (verdict_on_outline<Key>.broken != kernel_rule::none)
        return refusal_for<verdict_on_outline<Key>>();
    else
        return check_module_parts<Key, 0>();
}

} // namespace ndsafe::detail
