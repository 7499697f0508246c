#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/limits.hpp>
#include <ndsafe/language/front_end/modules/functions.hpp>
#include <ndsafe/language/front_end/modules/lookup.hpp>
#include <ndsafe/language/front_end/modules/templates.hpp>

#include <cstdint>

// Chooses among overloads. The host has compiled the call, so its choice is at least as good in every argument as any
// function that can take them. If no rival could be that good, it is the choice made here; otherwise the call is
// refused.

namespace ndsafe::detail::front_end {

/// How well an argument suits a parameter, best first. `unsure` needs a constructor or braces, and may not be possible.
enum class match : std::uint8_t { exact, promotion, conversion, unsure, none };

constexpr match scalar_match(const type& from, const type& to) {
    if (from.is_scoped || to.is_enum()) return match::none;
    if (from.kind == type_kind::floating)
        return is_identical(to, type_of<double>) ? match::promotion : match::conversion;
    // An enum promotes also to an underlying type that it states, which it must have done if that is not `unsigned`.
    const bool is_underlying =
        from.is_enum() && same_type(from, to) && from.family == to.family && !is_identical(to, type_of<unsigned>);
    return is_underlying || is_identical(promoted(from), to) ? match::promotion : match::conversion;
}

constexpr match match_of(const node& argument, const field& parameter) {
    const type &from = *argument.of, &to = *parameter.of;
    if (is_braced_list(argument)) return match::unsure;
    const bool is_same = is_identical(from, to);
    if (parameter.passed == passing::by_reference) {
        if (argument.category == value_category::value || argument.is_read_only) return match::none;
        return is_same ? match::exact : from.is_scalar() ? match::none : match::unsure;
    }
    if (is_same) return match::exact;
    if (from.is_scalar() && to.is_scalar()) return scalar_match(from, to);
    return to.is_scalar() && from.kind != type_kind::structure ? match::none : match::unsure;
}

/// A call whose function is still to be chosen.
struct call_site {
    word name;
    int offset = 0;
    const template_arguments* stated = nullptr;
    /// The first argument is an object, which a static member ignores. It is null where there is none.
    bool has_object = false;
    node* arguments[max_local_lambda_parameters + 1]{}; // a null pointer follows them
    int count = 0;

    constexpr void append(workspace& work, node_list given) {
        if (count + given.count > max_local_lambda_parameters)
            return work.fail_at(offset, rule::too_many_parameters, name,
                                numbers(max_local_lambda_parameters, count + given.count));
        while (given.count > 0)
            arguments[count++] = given.pop();
    }

    /// How many arguments come before the first that a function takes.
    constexpr int skipped_by(const instance& callee) const { return has_object && !callee.takes_object ? 1 : 0; }
};

class overload_set {
public:
    constexpr overload_set(workspace& work, const call_site& call) : work_{work}, call_{call} {}

    /// Adds the functions with the call's name in a struct or a module, and with `friends_of` that struct's friends.
    /// A template sees through its arguments' types also what is declared after it.
    constexpr void gather(loaded_module& module, int scope, bool is_through_type = false, int friends_of = no_entry) {
        const module_outline& outline = *module.outline;
        const int horizon = scope == no_entry ? horizon_in(work_, module) : outline.index.count;
        const bool sees_later = is_through_type && work_.modules->place.is_in_template;
        for (int k = previous_named(outline, call_.name); k != no_entry; k = previous_named(outline, call_.name, k)) {
            const module_entry& entry = outline.entries[k];
            if ((entry.is_friend ? entry.parent != friends_of : entry.parent != scope) || (k > horizon && !sees_later))
                continue;
            declaration& found = *declaration_at(work_, module, k);
            if (entry.kind == entry_kind::function || entry.kind == entry_kind::constructor) add(found, k > horizon);
            if (entry.kind == entry_kind::import && meaning_of(work_, found).kind == symbol_kind::function &&
                found.imported->module != &module)
                gather(*found.imported->module, no_entry);
        }
    }

    /// Adds what C++ finds through the type of an argument.
    constexpr void gather_through(const type& of) {
        if (of.kind == type_kind::array || has_elements(of)) gather_through(*of.element);
        for (int k = 0; is_pair(of) && k < 2; ++k)
            gather_through(*of.fields[k].of);
        if (of.identity == 0 || is_half(of) || is_complex(of) || is_pair(of)) {
            has_library_argument_ = has_library_argument_ || !of.is_scalar();
        } else if (const declaration* const declared = declaration_of(work_, of)) {
            // A local type leads the host to the namespace around its function.
            if (const declaration* const around = outside_local_types(declared); around != declared)
                around != nullptr ? gather(*around->module, no_entry, true) : note_unseen_namespace();
            gather(*declared->module, no_entry, true, declared->position);
            if (declared->parent != nullptr) gather(*declared->module, no_entry, true, declared->parent->position);
        } else {
            has_foreign_argument_ = true;
        }
    }

    constexpr bool is_empty() const { return viable_count_ == 0; }

    /// Whether `gather_through` met a type of the standard library or ndsafe, or one of no module.
    constexpr bool has_library_argument() const { return has_library_argument_; }
    constexpr bool has_foreign_argument() const { return has_foreign_argument_; }

    /// Whether no function, seen or not, could be better.
    constexpr bool is_perfect(const instance& callee) const {
        for (int k = 0; k < call_.count; ++k)
            if (match_at(callee, k) != match::exact) return false;
        return callee.arguments == nullptr;
    }

    /// Null after a failure.
    constexpr instance* choose() const {
        for (int k = 0; k < call_.count && (seen_count_ > 1 || has_template_); ++k)
            if (call_.arguments[k] != nullptr && call_.arguments[k]->type_is_guessed)
                typed_value_of(work_, call_.arguments[k]);
        for (int k = 0; k < viable_count_ && !work_.has_failed(); ++k)
            if (has_no_rival(viable_[k])) return viable_[k].callee;
        work_.fail_at(call_.offset,
                      is_empty() ? rule::no_overload_takes_these_arguments : rule::overload_may_differ_from_the_hosts,
                      call_.name);
        return nullptr;
    }

private:
    struct candidate {
        instance* callee = nullptr;
        bool is_later = false; // than the template that calls it, so the host may or may not see it
    };

    constexpr void note_unseen_namespace() {
        if (is_name_character(call_.name.text[0])) has_foreign_argument_ = true;
    }

    constexpr void add(declaration& declared, bool is_later) {
        for (int k = 0; k < seen_count_; ++k)
            if (seen_[k] == &declared) return;
        if (seen_count_ == max_overloads)
            work_.fail_at(call_.offset, rule::overload_may_differ_from_the_hosts, call_.name);
        if (work_.has_failed()) return;
        seen_[seen_count_++] = &declared;
        instance* callee = nullptr;
        if (declared.entry->is_template()) {
            has_template_ = true;
            callee =
                instantiate(work_, declared, call_.stated, call_.arguments + (call_.has_object ? 1 : 0), call_.offset);
        } else if (call_.stated == nullptr) {
            callee = instance_of(work_, declared);
        }
        if (callee != nullptr && !work_.has_failed() && could_take_arguments(*callee))
            viable_[viable_count_++] = {callee, is_later};
    }

    constexpr bool could_take_arguments(const instance& callee) const {
        const int given = call_.count - call_.skipped_by(callee);
        if (given < callee.required || given > callee.signature->count) return false;
        for (int k = 0; k < call_.count; ++k)
            if (match_at(callee, k) == match::none) return false;
        return true;
    }

    /// Null for an object that the function ignores.
    constexpr const field* parameter_at(const instance& callee, int argument) const {
        const int position = argument - call_.skipped_by(callee);
        return position >= 0 ? &callee.signature->fields[position] : nullptr;
    }

    constexpr match match_at(const instance& callee, int k) const {
        const field* const parameter = parameter_at(callee, k);
        const node* const argument = call_.arguments[k];
        if (parameter == nullptr || argument == nullptr) return match::exact;
        if (k > 0 || !callee.takes_object) return match_of(*argument, *parameter);
        const bool is_const = argument->is_read_only && argument->category != value_category::value;
        return parameter->passed == passing::by_reference && is_const ? match::none : match::exact;
    }

    /// Positive if argument `k` suits `one` better than `other`, and negative if it suits it worse.
    constexpr int advantage(const instance& one, const instance& other, int k) const {
        const field *const mine = parameter_at(one, k), *const theirs = parameter_at(other, k);
        const match my_match = match_at(one, k), their_match = match_at(other, k);
        if (my_match != their_match) return my_match < their_match ? 1 : -1;
        if (my_match != match::exact || mine == nullptr || theirs == nullptr || mine->passed == theirs->passed ||
            mine->passed == passing::by_value || theirs->passed == passing::by_value)
            return 0;
        return mine->passed == passing::by_reference ? 1 : -1;
    }

    static constexpr bool changes_object(const instance& callee) {
        return callee.takes_object && callee.signature->fields[0].passed == passing::by_reference;
    }

    constexpr bool rules_out(const instance& one, const instance& other) const {
        // The tree does not say whether a temporary is const.
        if (changes_object(one) && !changes_object(other) && call_.arguments[0] != nullptr &&
            call_.arguments[0]->category == value_category::value)
            return false;
        bool is_ever_better = false;
        bool is_ever_worse = false;
        for (int k = 0; k < call_.count; ++k) {
            if (match_at(one, k) == match::unsure) {
                const field &mine = *parameter_at(one, k), &theirs = *parameter_at(other, k);
                if (!is_identical(*mine.of, *theirs.of) || mine.passed != theirs.passed) return false;
            }
            const int lead = advantage(one, other, k);
            is_ever_better = is_ever_better || lead > 0;
            is_ever_worse = is_ever_worse || lead < 0;
        }
        return is_ever_better || (!is_ever_worse && one.arguments == nullptr && other.arguments != nullptr);
    }

    constexpr bool has_no_rival(const candidate& one) const {
        for (const candidate* other = viable_; other != viable_ + viable_count_; ++other)
            if (other != &one && ((one.is_later && !other->is_later) || !rules_out(*one.callee, *other->callee)))
                return false;
        return true;
    }

    workspace& work_;
    const call_site& call_;
    const declaration* seen_[max_overloads]{};
    candidate viable_[max_overloads]{};
    int seen_count_ = 0;
    int viable_count_ = 0;
    bool has_template_ = false;
    bool has_library_argument_ = false;
    bool has_foreign_argument_ = false;
};

} // namespace ndsafe::detail::front_end
