#pragma once

#include <ndsafe/core/type.hpp>
#include <ndsafe/language/front_end/memory.hpp>
#include <ndsafe/language/front_end/nodes.hpp>
#include <ndsafe/language/front_end/rules/effect.hpp>
#include <ndsafe/language/front_end/rules/placement.hpp>
#include <ndsafe/language/front_end/tree.hpp>
#include <ndsafe/language/front_end/typing/arithmetic.hpp>

#include <cstdint>

namespace ndsafe::detail::front_end {

/// Walks a tree once, entering local lambdas where they are called, and lists its effects. Along a chain it may spend
/// only two frames on each level of the tree; see `max_depth`.
class trace {
public:
    constexpr explicit trace(int variable_count) : bindings_{variable_count} {}

    constexpr void add_root(const tree& parsed) {
        phase_ = first_parameter_is(*parsed.root, type_kind::item) ? 1 : 0;
        for (const variable* capture = parsed.captures; capture != nullptr; capture = capture->next)
            bind_value(*capture, {});
        for (const variable* parameter = parsed.root->parameters; parameter != nullptr; parameter = parameter->next)
            bind_value(*parameter, {parameter->of->kind == type_kind::item ? variation::by_position : variation::none});
        walk(*parsed.root->body);
    }

    /// Walks a module's function or the value of its constant, apart from any use.
    constexpr void add_part(const variable* parameters, const node& part) {
        phase_ = 0;
        for (; parameters != nullptr; parameters = parameters->next)
            bind_value(*parameters, {});
        walk(part);
    }

    constexpr const effect_list& effects() const { return effects_; }

private:
    /// Whether a value differs between items.
    enum class variation : std::uint8_t { none, perhaps, by_position };

    /// What is known about an expression.
    struct summary {
        variation varies = variation::none;
        storage_object* object = nullptr; // that a place is in, or that a name of a view stands for
        bool is_element = false;
        bool is_common = false; // an element that is the same for all items, and for which the author does not vouch
        const summary* members = nullptr; // of a struct that holds views
    };

    static constexpr variation stronger(variation a, variation b) { return a < b ? b : a; }

    constexpr void emit(const effect& happened) {
        effect* const made = &(*effect_pool_.make() = happened);
        (newest_ == nullptr ? effects_.first : newest_->next) = made;
        newest_ = made;
    }

    constexpr void touch(effect_kind kind, const summary& place, const node& where, bool clashes = false) {
        const bool crosses_phases = kind == effect_kind::write && place.object->phase != phase_;
        if (place.is_element || crosses_phases || (open_operands_ > 0 && is_plain_value(*place.object->declared->of)))
            emit({kind, place.object, where.offset, phase_,
                  clashes && place.is_common && varying_conditions_ == 0 && !has_diverged_});
        if (scanned_ != nullptr && place.is_element &&
            (kind == effect_kind::write || !lasts_through_scan(*place.object)))
            emit({effect_kind::scan_is_disturbed, place.object, where.offset});
    }

    constexpr bool lasts_through_scan(const storage_object& memory) const {
        const type_kind kind = memory.declared->of->kind;
        return kind == type_kind::in || (kind == type_kind::shared && &memory != scanned_);
    }

    /// Gives the value of a place, and anything else as it is.
    constexpr summary read(const summary& used, const node& where) {
        if (used.object == nullptr || (!used.is_element && !is_plain_value(*used.object->declared->of))) return used;
        if (used.is_element || open_operands_ > 0) touch(effect_kind::read, used, where);
        return {used.varies};
    }

    /// A write `clashes` if two items that made it to one place would race.
    constexpr void write(const summary& place, const node& where, bool clashes) {
        if (place.object == nullptr) return;
        ++place.object->writes;
        touch(effect_kind::write, place, where, clashes);
        if (module_calls_ > 0) note_change(place, where);
    }

    constexpr void note_change(const summary& place, const node& where) {
        if (place.is_element && open_operands_ > 0) emit({effect_kind::element_is_changed, place.object, where.offset});
    }

    /// The members of a struct of views that comes from outside the text.
    constexpr const summary* unknown_members(const type& whole) {
        summary* const members = member_lists_.make()->allocate(whole.count);
        for (int k = 0; k < whole.count; ++k) {
            const field& member = whole.fields[k];
            if (member.of->holds_views) members[k].members = unknown_members(*member.of);
            if (!member.of->is_accessor()) continue;
            const variable* const view = &(*member_views_.make() = {member.name, member.of});
            members[k].object = &(*objects_.make() = {view, effects_.object_count++, phase_});
        }
        return members;
    }

    constexpr void bind_value(const variable& declared, summary value) {
        if (declared.of->holds_views) {
            if (value.members == nullptr) value.members = unknown_members(*declared.of);
        } else if (value.object == nullptr || is_plain_value(*declared.of)) {
            value.object = &(*objects_.make() = {&declared, effects_.object_count++, phase_});
            // The flow of values is not followed, so a variable that changes may hold anything, unless it only counts.
            if (declared.modifications > (declared.is_counter ? 1 : 0)) value.varies = variation::perhaps;
            if (phase_ == 0) value.varies = variation::none;
        }
        bindings_[declared.id] = value;
    }

    constexpr void bind(const variable& declared, const summary& value) {
        if (declared.is_reference && value.object != nullptr)
            bindings_[declared.id] = value;
        else
            bind_value(declared, value);
    }

    static constexpr bool has_open_order(const node& parent) {
        if (parent.kind == node_kind::binary) return !is_shift(parent.op) || !parent.of->is_scalar();
        if (parent.kind == node_kind::construct || parent.kind == node_kind::call)
            return parent.written != written_as::braces;
        return parent.kind == node_kind::access || parent.kind == node_kind::math || parent.kind == node_kind::print;
    }

    constexpr void mark_operand(effect_kind kind, const node& where) {
        if (kind != effect_kind::next_operand) open_operands_ += kind == effect_kind::first_operand ? 1 : -1;
        emit({kind, nullptr, where.offset});
    }

    /// Reads `first` and its siblings. If there is room for them in `arguments`, they are kept there.
    constexpr summary read_operands(const node& parent, const node* first, summary* arguments = nullptr) {
        const bool is_marked =
            parent.has_effects && first != nullptr && first->next != nullptr && has_open_order(parent);
        summary all;
        int position = 0;
        for (const node* child = first; child != nullptr; child = child->next, ++position) {
            if (is_marked) mark_operand(position == 0 ? effect_kind::first_operand : effect_kind::next_operand, *child);
            const bool is_bound = parent.kind == node_kind::call && child->category == value_category::place &&
                                  parent.first->of->fields[position].passed != passing::by_value;
            const summary one = is_bound ? walk(*child) : read(walk(*child), *child);
            all.varies = stronger(all.varies, one.varies);
            if (arguments != nullptr) arguments[position] = one;
        }
        if (is_marked) mark_operand(effect_kind::end_of_operands, parent);
        return all;
    }

    constexpr summary walk_access(const node& access) {
        const variation position = read_operands(access, access.first->next).varies;
        storage_object* const view = walk(*access.first).object;
        const summary place{
            stronger(position, view->declared->of->kind == type_kind::in ? variation::none : variation::perhaps), view,
            true, position == variation::none && !is_vouched_for(access.mode)};
        return access.mode == access_mode::value_or ? read(place, access) : place;
    }

    constexpr summary walk_part(const node& part) {
        summary whole = walk(*part.first);
        if (part.first->of->holds_views) {
            const summary member = whole.members[part.number];
            return part.of->is_accessor() ? bindings_[part.root->id] = member : member;
        }
        if (part.first->of->has_axes()) whole = read(whole, part);
        const node* const position = part.first->next;
        // The host indexes what a function gave by reference, and a device an earlier copy.
        const node* source = part.first;
        while (source->kind == node_kind::member || source->kind == node_kind::subscript)
            source = source->first;
        const bool is_copy = position != nullptr && position->has_effects && source->kind == node_kind::call;
        const int earlier_writes = is_copy ? writes_behind(*source) : 0;
        const variation which = position == nullptr ? variation::none : read(walk(*position), *position).varies;
        if (is_copy && writes_behind(*source) != earlier_writes)
            emit({effect_kind::choice_is_changed, nullptr, part.offset});
        whole.varies = stronger(whole.varies, which);
        whole.is_common = whole.is_common && which == variation::none;
        return whole;
    }

    /// The right side of an assignment if the host's operator takes it by reference, and so reads it after the left
    /// side, while a device has copied it before. Otherwise null.
    static constexpr const node* copied_early(const node& change) {
        const node* const right = change.first->next;
        if (change.kind == node_kind::update && right->of->kind == type_kind::vector)
            return right->kind == node_kind::convert ? right->first : right;
        return right->category == value_category::choice && !right->of->is_scalar() ? right : nullptr;
    }

    constexpr summary walk_write(const node& change) {
        const node& second = *change.first->next;
        const summary value = change.kind == node_kind::swap ? walk(second) : read(walk(second), second);
        const node* const copied = change.first->has_effects ? copied_early(change) : nullptr;
        const int earlier_writes = copied != nullptr ? writes_behind(*copied) : 0;
        const summary place = walk(*change.first);
        if (copied != nullptr && writes_behind(*copied) != earlier_writes)
            emit({effect_kind::choice_is_changed, nullptr, change.offset});
        if (change.kind != node_kind::assign) read(place, change);
        write(place, change, change.kind != node_kind::assign || value.varies == variation::by_position);
        if (change.kind == node_kind::swap) {
            read(value, second);
            write(value, second, true);
        }
        return change.kind == node_kind::assign || change.kind == node_kind::update ? place : summary{place.varies};
    }

    /// The first child decides which of the others run.
    constexpr summary walk_guarded(const node& parent) {
        summary all = read(walk(*parent.first), *parent.first);
        const int varying = all.varies != variation::none ? 1 : 0;
        varying_conditions_ += varying;
        for (const node* child = parent.first->next; child != nullptr; child = child->next) {
            const summary one = parent.of->kind == type_kind::none ? walk(*child) : read(walk(*child), *child);
            all.varies = stronger(all.varies, one.varies);
        }
        varying_conditions_ -= varying;
        return all;
    }

    /// Runs a local lambda on arguments that are bound already.
    constexpr void run(const function& lambda) {
        const bool had_diverged = has_diverged_;
        const int varying_conditions = varying_conditions_;
        module_calls_ += lambda.is_in_module ? 1 : 0;
        walk(*lambda.body);
        module_calls_ -= lambda.is_in_module ? 1 : 0;
        has_diverged_ = had_diverged;
        varying_conditions_ = varying_conditions;
    }

    /// A captured helper is taken to do whatever the type of its parameter allows.
    constexpr void pass_to_helper(summary argument, const field& parameter, const node& where) {
        const type_kind kind = parameter.of->kind;
        for (int k = 0; parameter.of->holds_views && k < parameter.of->count; ++k)
            pass_to_helper(argument.members[k], parameter.of->fields[k], where);
        const bool is_inout = parameter.of->is_accessor() && argument.object->declared->of->kind == type_kind::inout;
        if (is_inout || kind == type_kind::atomic || kind == type_kind::shared)
            argument = {variation::perhaps, argument.object, true};
        const bool is_written =
            parameter.passed == passing::by_reference && (is_plain_value(*parameter.of) || kind == type_kind::shared);
        if (!is_written || kind != type_kind::shared) read(argument, where);
        if (is_written) write(argument, where, false);
        if (kind == type_kind::inout && argument.object != nullptr) ++argument.object->writes;
    }

    /// Counts the writes so far to a variable or a view, or through the views of a struct.
    static constexpr int writes_to(const summary& named, const type& of) {
        int writes = named.object != nullptr ? named.object->writes : 0;
        for (int k = 0; named.members != nullptr && k < of.count; ++k)
            writes += writes_to(named.members[k], *of.fields[k].of);
        return writes;
    }

    /// The same for whatever an expression may stand for on the host. A copy of a view still leads to its elements.
    constexpr int writes_behind(const node& used) const {
        if (used.category == value_category::value && !used.of->is_accessor() && !used.of->holds_views) return 0;
        if (used.category == value_category::place)
            return used.root->of->holds_views && !used.of->holds_views
                       ? 0
                       : writes_to(bindings_[used.root->id], *used.root->of);
        int writes = 0;
        for (const node* child = used.first; child != nullptr; child = child->next)
            writes += writes_behind(*child);
        return writes;
    }

    /// The same for all the choices that a call takes by reference.
    constexpr int writes_behind_choices(const node& call) const {
        int writes = 0;
        const field* parameter = call.first->of->fields;
        for (const node* argument = call.first->next; argument != nullptr; argument = argument->next, ++parameter)
            if (argument->category == value_category::choice && parameter->passed != passing::by_value)
                writes += writes_behind(*argument);
        return writes;
    }

    constexpr summary walk_call(const node& call) {
        const node& callee = *call.first;
        const owned_array<summary> arguments{callee.of->count};
        walk(callee);
        read_operands(call, callee.next, &arguments[0]);
        const int earlier_writes = writes_behind_choices(call);
        int position = 0;
        if (const function* const lambda = local_lambda(callee)) {
            for (const variable* parameter = lambda->parameters; parameter != nullptr; parameter = parameter->next)
                bind(*parameter, arguments[position++]);
            run(*lambda);
        } else {
            for (const node* argument = callee.next; argument != nullptr; argument = argument->next, ++position)
                pass_to_helper(arguments[position], callee.of->fields[position], *argument);
        }
        if (writes_behind_choices(call) != earlier_writes) emit({effect_kind::choice_is_changed, nullptr, call.offset});
        return {variation::perhaps};
    }

    constexpr summary walk_phase(const node& phase) {
        read_operands(phase, phase.first);
        if (phase.kind == node_kind::group_scan) scanned_ = walk(*phase.first->next).object;
        phase_ = ++phase_count_;
        for (const node* child = phase.first; child != nullptr; child = child->next) {
            const function* const lambda = child->of->kind == type_kind::function ? local_lambda(*child) : nullptr;
            if (lambda == nullptr) continue;
            for (const variable* parameter = lambda->parameters; parameter != nullptr; parameter = parameter->next)
                bind_value(*parameter, {variation::by_position});
            run(*lambda);
        }
        phase_ = 0;
        scanned_ = nullptr;
        return {};
    }

    constexpr summary walk_declare(const node& declaration) {
        const variable& declared = *declaration.declared;
        summary value;
        if (declaration.first != nullptr) value = walk(*declaration.first);
        bind(declared, declared.is_reference ? value : read(value, declaration));
        return {};
    }

    /// Gives the last child as it is, and leaves the others unused.
    constexpr summary walk_in_order(const node& parent) {
        summary last;
        for (const node* child = parent.first; child != nullptr; child = child->next)
            last = walk(*child);
        return parent.kind == node_kind::comma ? read(last, parent) : summary{};
    }

    /// An atomic operation stays an element, so that it counts as a read only if its result is used.
    constexpr summary walk_atomic(const node& atomic) {
        if (atomic.first->next != nullptr) read(walk(*atomic.first->next), atomic);
        if (atomic.op == operation::equal) {
            const node& expected = *atomic.first->next->next;
            const summary place = walk(expected);
            read(place, expected);
            write(place, expected, false);
        }
        const summary element = walk(*atomic.first);
        if (scanned_ != nullptr) emit({effect_kind::scan_is_disturbed, element.object, atomic.offset});
        if (atomic.kind == node_kind::atomic_update &&
            (module_calls_ > 0 || atomic.op == operation::none || atomic.op == operation::equal))
            note_change(element, atomic);
        return element;
    }

    constexpr summary walk_construct(const node& made) {
        summary* const members = made.of->holds_views ? member_lists_.make()->allocate(made.of->count) : nullptr;
        summary all = read_operands(made, made.first, members);
        all.members = members;
        return all;
    }

    constexpr summary walk_jump(const node& jump) {
        read_operands(jump, jump.first);
        has_diverged_ = has_diverged_ || varying_conditions_ > 0;
        return {};
    }

    constexpr summary walk(const node& walked) {
        if (walked.is_constant) return {};
        switch (walked.kind) {
        case node_kind::name: return bindings_[walked.declared->id];
        case node_kind::convert:
            return walked.of->kind == type_kind::none ? walk_in_order(walked)
                                                      : read(walk(*walked.first), *walked.first);
        case node_kind::access: return walk_access(walked);
        case node_kind::subscript:
        case node_kind::member: return walk_part(walked);
        case node_kind::construct: return walk_construct(walked);
        case node_kind::declare: return walk_declare(walked);
        case node_kind::assign:
        case node_kind::update:
        case node_kind::post_update:
        case node_kind::swap: return walk_write(walked);
        case node_kind::block:
        case node_kind::lambda:
        case node_kind::comma: return walk_in_order(walked);
        case node_kind::branch:
        case node_kind::loop:
        case node_kind::do_loop:
        case node_kind::select:
        case node_kind::logical:
        case node_kind::conditional: return walk_guarded(walked);
        case node_kind::call: return walk_call(walked);
        case node_kind::atomic_update:
        case node_kind::atomic_load: return walk_atomic(walked);
        case node_kind::break_out:
        case node_kind::continue_on:
        case node_kind::return_from: return walk_jump(walked);
        case node_kind::extent_of: return read_operands(walked, walked.first), summary{};
        default: return is_phase(walked) ? walk_phase(walked) : read_operands(walked, walked.first);
        }
    }

    owned_array<summary> bindings_; // by variable; no lambda can call itself, so one each is enough
    pool<storage_object, 16> objects_;
    pool<owned_array<summary>, 1> member_lists_;
    pool<variable, 1> member_views_;
    pool<effect, 16> effect_pool_;
    effect_list effects_;
    effect* newest_ = nullptr;
    const storage_object* scanned_ = nullptr; // the tile, within a scan's function
    int phase_ = 0;
    int phase_count_ = 0;
    int open_operands_ = 0;
    int module_calls_ = 0;
    int varying_conditions_ = 0;
    bool has_diverged_ = false; // some items may have left by a jump
};

} // namespace ndsafe::detail::front_end
