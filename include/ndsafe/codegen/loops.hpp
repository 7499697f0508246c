#pragma once

#include <ndsafe/codegen/arithmetic.hpp>
#include <ndsafe/codegen/checks.hpp>
#include <ndsafe/codegen/tuning.hpp>
#include <ndsafe/codegen/walker.hpp>
#include <ndsafe/core/cold.hpp>

#include <algorithm>
#include <string>
#include <utility>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

inline const node& without_conversions(const node& n) {
    return n.kind == node_kind::convert ? without_conversions(*n.first) : n;
}

/// Writes one loop. It bounds the counter of a counted loop, and makes any other loop stop after a fault.
class loop_writer {
public:
    loop_writer(walker& walk, const node& loop)
        : walk_{walk}, kernel_{walk.kernel}, test_{*loop.first}, step_{*test_.next}, body_{*step_.next},
          tests_first_{loop.kind == node_kind::loop} {}

    /// The statement for `continue`.
    std::string continue_statement() {
        if (!has_tail()) return "continue;";
        if (label_.empty()) label_ = kernel_.fresh("next");
        return text("goto ", label_, ";");
    }

    void write() {
        const index_t operations_before = kernel_.body_operations;
        write_test_and_step();
        const std::size_t writes_before = kernel_.writes.size();

        value* counter = counter_bound_ == term_id::none ? nullptr : &walk_.binding(*counter_);
        if (counter != nullptr) counter->bound = counter_bound_;
        std::string body = kernel_.capture_conditional([&] { walk_.execute(body_); });
        if (counter != nullptr) counter->bound = term_id::none;

        const bool is_unrolled = decide_to_unroll(kernel_.body_operations - operations_before);
        for (std::size_t k = writes_before; k < kernel_.writes.size(); ++k)
            may_move_limit_ |= std::count(limit_reads_.begin(), limit_reads_.end(), kernel_.writes[k]) > 0;
        const std::string stop = kernel_.capture([&] { write_stop(); });
        if (!label_.empty()) body = kernel_.capture([&] { kernel_.block("", body); }) + label_ + ":;\n";

        const bool is_test_inline = tests_first_ && test_lines_.empty();
        const std::string test = is_test_inline ? "" : text(test_lines_, "if (!", condition_.code, ") break;\n");
        const std::string step =
            has_tail() || step_lines_.empty() ? "" : " " + step_lines_.substr(0, step_lines_.size() - 2);
        const std::string loop = kernel_.capture([&] {
            if (is_unrolled) kernel_.line("#pragma unroll");
            // Intel's compiler would otherwise reorder a floating sum.
            if (kernel_.device.is_intel) kernel_.line("#pragma clang loop vectorize(disable)");
            kernel_.block(text("for (;", is_test_inline ? " " + bare(condition_.code) : "", ";", step, ")"),
                          stop + (tests_first_ ? test + body + (has_tail() ? step_lines_ : "") : body + test));
        });
        if (!polls_first_) return kernel_.lines(loop);
        kernel_.lines(kernel_.capture_conditional(
            [&] { kernel_.block(text("if (!(", is_halted(kernel_, turns_ahead()), "))"), loop); }));
    }

private:
    /// Whether statements follow the body that do not fit in the loop's head.
    bool has_tail() const {
        const bool is_one_assignment = std::count(step_lines_.begin(), step_lines_.end(), ';') == 1 &&
                                       !step_lines_.starts_with("if ") && !step_lines_.starts_with("const ");
        return !tests_first_ || !(step_lines_.empty() || is_one_assignment);
    }

    /// Finds `k += step` or `k -= step` on a variable that nothing else changes, tested by `k < limit` or the like.
    const node* find_counting() {
        const node* update = &step_;
        if (update->kind == node_kind::block && update->first != nullptr && update->first->next == nullptr)
            update = update->first;
        update = &without_conversions(*update);
        if (!tests_first_ || (update->kind != node_kind::update && update->kind != node_kind::post_update))
            return nullptr;
        if (update->first->kind != node_kind::name || test_.kind != node_kind::binary) return nullptr;

        const variable& k = *update->first->declared;
        const node& tested = test_.first->kind == node_kind::convert ? *test_.first->first : *test_.first;
        const type& compared = *test_.first->of;
        if (k.modifications != 1 || k.is_reference || !k.of->is_integer() || tested.declared != &k) return nullptr;
        if (!compared.is_integer() || compared.size < k.of->size || !update->computed_in->is_integer()) return nullptr;
        const bool keeps_value = values_of(compared).contains(values_of(*k.of));
        const bool rises = update->op == operation::add &&
                           (test_.op == operation::less || test_.op == operation::less_equal) &&
                           (keeps_value || k.of->kind == type_kind::signed_integer);
        const bool falls = update->op == operation::subtract && keeps_value &&
                           (test_.op == operation::greater || test_.op == operation::greater_equal);
        if (!rises && !falls) return nullptr;
        counter_ = &k;
        return update;
    }

    void write_test_and_step() {
        const node* update = find_counting();
        values sides;
        test_lines_ = kernel_.capture_conditional([&] {
            if (update != nullptr) sides.push_back(walk_.read(*test_.first));
            const std::size_t reads_before = kernel_.reads.size();
            if (update != nullptr) sides.push_back(walk_.read(*test_.first->next));
            limit_reads_ = {kernel_.reads.begin() + reads_before, kernel_.reads.end()};
            condition_ = update != nullptr ? binary(kernel_, test_.op, sides[0], sides[1]) : walk_.read(test_);
        });
        if (update != nullptr && !walker::has_effects(*update->first->next)) {
            value step;
            kernel_.capture_conditional([&] { step = walk_.read(*update->first->next); }); // only for its bounds
            bound_counter(update->op, kernel_.bound_of(sides[1]), kernel_.bound_of(step));
        }
        may_move_limit_ = walker::has_effects(test_) ||
                          (update != nullptr &&
                           std::count(limit_reads_.begin(), limit_reads_.end(), walk_.binding(*counter_).storage) > 0);
        kernel_.is_in_step = counter_bound_ != term_id::none;
        if (kernel_.is_in_step) walk_.binding(*counter_).bound = counter_bound_;
        step_lines_ = kernel_.capture_conditional([&] { walk_.execute(step_); });
        kernel_.is_in_step = false;
    }

    void bound_counter(operation op, term_id limit, term_id step) {
        proof& bounds = kernel_.bounds;
        const value& counter = walk_.binding(*counter_);
        // An earlier call of this lambda may have left a captured counter anywhere.
        const term_id first = counter.call_depth == kernel_.call_depth ? counter.initial : term_id::none;
        if (first == term_id::none || (bounds.always(step).low < 1 && bounds.is_from_data(step))) return;
        const bool rises = op == operation::add;
        const bool is_strict = test_.op == operation::less || test_.op == operation::greater;
        const term_id last = bounds.plus(limit, !is_strict ? 0 : rises ? -1 : 1);
        const term_id inside = rises ? bounds.between(first, last) : bounds.between(last, first);
        // If a step can wrap round, the counter can come back from the other end of its type.
        const term_id stepped = bounds.apply(op, inside, step, values_of(*counter_->of));
        counter_bound_ =
            bounds.both(inside, bounds.apply(rises ? operation::minimum : operation::maximum, stepped, last));
        const term_id advances = bounds.apply(operation::greater, step, bounds.constant(0));
        counter_bound_ = bounds.choice(advances, counter_bound_, bounds.unknown(*counter_->of, false));
        may_stall_ = bounds.always(step).low < 1;
        // A counter that can wrap may never reach its limit.
        may_wrap_ = !is_strict || counter_->of->size < 4 || !interval{1, 1}.contains(bounds.always(step)) ||
                    counter_->of->size < test_.first->of->size;
    }

    bool is_counted_to(wide turns) const {
        if (counter_bound_ == term_id::none) return false;
        const interval counts = kernel_.bounds.always(counter_bound_);
        return counts.high - counts.low < turns && !counts.contains(values_of(*counter_->of));
    }

    bool decide_to_unroll(index_t operations) {
        const interval counts =
            is_counted_to(tuning::unrolled_turns) ? kernel_.bounds.always(counter_bound_) : unbounded;
        const wide unrolled = (counts.high - counts.low + 1) * std::max<index_t>(operations, 1);
        const bool is_unrolled = unrolled <= tuning::unrolled_operations && !kernel_.is_group_level;
        if (is_unrolled) kernel_.body_operations += static_cast<index_t>(unrolled) - operations;
        kernel_.found.has_long_loops |= !is_unrolled;
        kernel_.found.has_long_phases |= !is_unrolled && !kernel_.is_group_level;
        return is_unrolled;
    }

    /// Whether a `break` or a `return` may end the loop that `n` lies in.
    static bool may_leave(const node& n, bool breaks) {
        if (n.kind == node_kind::return_from || (breaks && n.kind == node_kind::break_out)) return true;
        breaks &= n.kind != node_kind::loop && n.kind != node_kind::do_loop && n.kind != node_kind::select;
        for (const node* child = n.first; child != nullptr; child = child->next)
            if (may_leave(*child, breaks)) return true;
        return false;
    }

    /// How many turns a counted loop that is about to start can have, roughly.
    std::string turns_ahead() {
        const values sides = walk_.read_all(test_.first);
        const value counter = pinned(kernel_, sides[0]), limit = pinned(kernel_, sides[1]);
        const bool rises = test_.op == operation::less || test_.op == operation::less_equal;
        return fill("$low < $high ? (ulong)$high - (ulong)$low : 0",
                    {{"low", (rises ? counter : limit).code}, {"high", (rises ? limit : counter).code}});
    }

    void write_stop() {
        const bool is_counted = counter_bound_ != term_id::none;
        // Data may have chosen a step of zero without being part of its bounds.
        const bool has_data_limit = !is_counted || may_stall_ || kernel_.bounds.is_swayed(counter_bound_);
        if (is_counted_to(has_data_limit ? few_turns_over_data : few_turns)) return;
        const bool is_open = !is_counted || may_stall_ || (has_data_limit && may_wrap_);
        const bool is_from_data = has_data_limit || may_leave(body_, true);
        const bool polls_each_turn = is_open || (is_from_data && kernel_.is_replicated()) ||
                                     (has_data_limit && (may_move_limit_ || kernel_.reads_atomics));
        if (!polls_each_turn) {
            polls_first_ = is_from_data && !walker::has_effects(test_);
            // Any earlier fault, such as a division by zero, may have made the limit enormous.
            if (!kernel_.checks.empty() && !kernel_.is_replicated()) kernel_.line("if (nd_fault.site != 0) break;");
            return;
        }
        kernel_.found.has_open_loops |= is_open;
        if (!kernel_.is_replicated()) return kernel_.line("if (", is_halted(kernel_, "1"), ") break;");
        // The whole group must leave together.
        value halted;
        test_lines_ += kernel_.capture_conditional([&] {
            kernel_.line("if (", is_halted(kernel_, "1"), ") nd_halt = 1;");
            kernel_.barrier();
            halted = named(kernel_, rvalue(type_of<int>, "nd_halt", false), "halted");
            kernel_.barrier();
        });
        condition_.code = text("(", condition_.code, " & !", halted.code, ")");
    }

    walker& walk_;
    builder& kernel_;
    const node& test_;
    const node& step_;
    const node& body_;
    const bool tests_first_;

    const variable* counter_ = nullptr;
    term_id counter_bound_ = term_id::none; // within the body
    lean_vector<int> limit_reads_;          // the storage that a counted loop's limit comes from
    bool may_move_limit_ = false;
    bool polls_first_ = false; // for all its turns at once
    bool may_wrap_ = false;
    bool may_stall_ = false;
    value condition_;
    std::string test_lines_;
    std::string step_lines_;
    std::string label_;
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
