#pragma once

#include <ndsafe/language/front_end/lexer.hpp>
#include <ndsafe/language/front_end/modules/state.hpp>
#include <ndsafe/language/front_end/scopes.hpp>
#include <ndsafe/language/front_end/workspace.hpp>

#include <cstddef>
#include <utility>

namespace ndsafe::detail::front_end {

/// While this lives, the parser is in a module's declaration and sees none of the names of the text that it came from.
class excursion {
public:
    constexpr excursion(workspace& work, const module_place& place)
        : work_{work}, text_{work.text}, origin_{work.origin}, at_{work.at}, end_{work.end},
          place_{std::exchange(work.modules->place, place)}, symbols_{std::exchange(work.newest_symbol, nullptr)},
          outermost_{std::exchange(work.newest_outermost, nullptr)},
          structs_{std::exchange(work.newest_struct, nullptr)}, current_{std::exchange(work.current, nullptr)},
          self_{std::exchange(work.self, nullptr)} {
        work.descend();
        suspend(symbols_);
        suspend(outermost_);
        work.text = place.within->module->outline->text.text;
        work.origin = place.within->module->origin;
        open_scope(work);
        if (const local_module* const local = place.within->module->local) {
            reveal(local->symbols);
            reveal(local->outermost);
            work.newest_struct = local->structs;
        }
    }

    excursion(const excursion&) = delete;
    excursion& operator=(const excursion&) = delete;

    constexpr ~excursion() {
        close_scope(work_);
        resume(symbols_);
        resume(outermost_);
        work_.text = text_;
        work_.origin = origin_;
        work_.at = work_.has_failed() ? end_ : at_;
        work_.end = end_;
        work_.modules->place = place_;
        work_.newest_symbol = symbols_;
        work_.newest_outermost = outermost_;
        work_.newest_struct = structs_;
        work_.current = current_;
        work_.self = self_;
        work_.ascend();
    }

    /// Puts the parser at the start of a range, which ends as a text does.
    constexpr void go_to(text_range range) const {
        lexer{work_, work_.names}.run(static_cast<std::size_t>(range.end), range.first);
    }

    constexpr void expect_end() const {
        if (work_.at->kind != token_kind::end) work_.fail_expecting(rule::declaration_is_not_supported_in_a_module);
    }

    /// Gives a template's parameters their meanings. `arguments` may be null.
    constexpr void declare(const template_arguments* arguments) const {
        for (int k = 0; arguments != nullptr && k < arguments->count; ++k) {
            const template_argument& given = arguments->items[k];
            symbol* const made =
                declare_in_scope(work_, given.name, given.is_value ? symbol_kind::constant : symbol_kind::alias);
            made->aliased.of = given.of;
            made->constant = given.value;
        }
    }

private:
    /// Declares the names around a local type again, but for those that its own names hide at this place.
    constexpr void reveal(const symbol* newest) const {
        const declaration& within = *work_.modules->place.within;
        for (; newest != nullptr; newest = newest->previous) {
            if (newest->name->innermost != nullptr ||
                find_entry_around(work_, within, newest->name->spelling) != no_entry)
                continue;
            const variable* const named = newest->kind == symbol_kind::variable ? newest->declared : nullptr;
            if (named == nullptr || named->initial != nullptr)
                declare_as(work_, newest->name, *newest);
            else if (named->is_constant)
                declare_as(work_, newest->name,
                           {.kind = symbol_kind::constant, .aliased = {named->of}, .constant = named->constant});
            else
                declare_in_scope(work_, newest->name, symbol_kind::out_of_reach);
        }
    }

    static constexpr void suspend(symbol* newest) {
        for (; newest != nullptr; newest = newest->previous) {
            newest->is_suspended = newest->name->innermost == newest;
            if (newest->is_suspended) newest->name->innermost = nullptr;
        }
    }

    static constexpr void resume(symbol* newest) {
        for (; newest != nullptr; newest = newest->previous)
            if (newest->is_suspended) newest->name->innermost = newest;
    }

    workspace& work_;
    const char* text_;
    int origin_;
    token* at_;
    token* end_;
    module_place place_;
    symbol* symbols_;
    symbol* outermost_;
    known_struct* structs_;
    open_function* current_;
    variable* self_;
};

} // namespace ndsafe::detail::front_end
