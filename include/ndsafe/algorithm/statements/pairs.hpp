#pragma once

#include <ndsafe/algorithm/expression.hpp>
#include <ndsafe/algorithm/reduction_job.hpp>
#include <ndsafe/core/hash_chains.hpp>
#include <ndsafe/core/pair.hpp>
#include <ndsafe/ir/builtin.hpp>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>

// Several reductions run as one, over a tuple. A tuple here is one value, or a pair of a tuple and one more value.

namespace ndsafe::detail {

/// The type `std::pair<First, Second>`, which lasts as long as the program.
inline const type& pair_of(const type& first, const type& second) {
    struct known_pair {
        known_pair(const type& a, const type& b) : members{{"first", &a}, second_of_pair(a, b)} {}

        field members[2];
        type value = pair_type(members);
        known_pair* next = nullptr;
    };
    struct registry {
        std::mutex mutex; // taken only to add
        hash_chains<known_pair> entries;
    };
    static auto* const known = new registry; // never freed, as checked texts point into it

    const std::uint64_t hash = mix(mix(0, &first), &second);
    const auto serves = [&](const known_pair& each) {
        return each.members[0].of == &first && each.members[1].of == &second;
    };
    if (const known_pair* const found = known->entries.find(hash, serves)) return found->value;
    const std::lock_guard lock{known->mutex};
    const known_pair* const found = known->entries.find(hash, serves);
    return (found != nullptr ? *found : known->entries.add(hash, new known_pair{first, second})).value;
}

/// Where value `k` lies in a tuple of `count`.
inline index_t offset_in_tuple(const type& tuple, std::size_t k, std::size_t count) {
    if (k == 0) return 0;
    return k + 1 == count ? tuple.fields[1].offset : offset_in_tuple(*tuple.fields[0].of, k, count - 1);
}

/// Value `k` of each element of a view of tuples of `count`.
inline operands values_in_tuples(const operands& tuples, std::size_t k, std::size_t count) {
    if (count == 1) return tuples;
    const bool is_last = k + 1 == count;
    const char* const member = is_last ? "[](nd::index<Rank> i) { return source[i].second; }"
                                       : "[](nd::index<Rank> i) { return source[i].first; }";
    const operands part = computed_view({"nd::reduce", member}, *tuples[0].of->fields[is_last ? 1 : 0].of,
                                        domain_of(tuples), {{"source", tuples}});
    return is_last ? part : values_in_tuples(part, k, count - 1);
}

/// The steps that reduce the `first` of each pair as `a` does, and the `second` as `b` does. Both must finish.
inline reduction side_by_side(const reduction& a, const reduction& b) {
    const type& total = pair_of(a.accumulator(), b.accumulator());
    const auto step = [&](const char* source, std::initializer_list<type> types, const operands& first,
                          const operands& second) {
        const capture captures[]{{"first", first}, {"second", second}};
        operands made;
        append_builtin(made, {"nd::reduce", source}, types, captures,
                       {{"First", &a.accumulator()}, {"Second", &b.accumulator()}});
        return made;
    };
    // A batch of narrow integers has a narrower sum than its accumulator, which a pair cannot have.
    const auto merge_of = [](const reduction& steps) -> const operands& {
        return same_type(*steps.merge[0].of->element, steps.accumulator()) ? steps.merge : steps.combine;
    };
    constexpr const char* both = "[](T a, T b) -> T { return T{first(a.first, b.first), second(a.second, b.second)}; }";

    reduction joined{
        {.name = "nd::reduce", .numbers_elements = a.traits.numbers_elements || b.traits.numbers_elements}};
    std::string identity(to_size(total.size), '\0');
    identity.replace(0, a.identity[0].bytes.size(), a.identity[0].bytes);
    identity.replace(to_size(total.fields[1].offset), b.identity[0].bytes.size(), b.identity[0].bytes);
    joined.identity = sole_part({.of = &total, .bytes = identity});
    joined.lift = step(R"([](T x, nd::index_t number) -> Total {
                           return Total{static_cast<First>(first(x.first, number)),
                                        static_cast<Second>(second(x.second, number))};
                       })",
                       {total, pair_of(*a.lift[0].of->fields[0].of, *b.lift[0].of->fields[0].of), type_of<index_t>},
                       a.lift, b.lift);
    joined.merge = step(both, {total, total, total}, merge_of(a), merge_of(b));
    joined.combine = step(both, {total, total, total}, a.combine, b.combine);
    joined.finish = step("[](Total total) -> T { return T{first(total.first), second(total.second)}; }",
                         {pair_of(a.result(), b.result()), total}, a.finish, b.finish);
    return joined;
}

} // namespace ndsafe::detail
