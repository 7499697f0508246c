#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/watched.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>
#include <ndsafe/runtime/races/saved_views.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>

namespace ndsafe::detail {

/// A kernel with some of its subjects watched in one way, and how to run that.
class watched_kernel {
public:
    NDSAFE_DETAIL_COLD watched_kernel(const kernel_family& plain, const launch_shape& shape, const operands& all,
                                      operand request, const lean_vector<ir::subject>& subjects)
        : request_{std::move(request)}, plan_{codegen::watched(plain.plan)},
          family_{plan_, plain.device(), shape, with_watch_operands(all)} {
        const ir::body& code = plain.lowered.bodies[0];
        const ir::table<bool> is_update = ir::find_updates(code);
        for (const ir::subject& each : subjects) {
            const type* const tile = each.tile == ir::id::none ? nullptr : code[each.tile].of;
            const index_t scalars = tile != nullptr ? tile->shape.product() * ir::scalars_in(*tile->element)
                                                    : ir::scalars_in(*all[each.view].of);
            needs_.push_back({each.view, scalars * ir::words_in_cell(code, each, is_update)});
        }
    }

    bool answers(const operand& request) const { return request.bytes == request_.bytes; }

    std::string source(pending_launch& launch, const launch_shape& shape, const operands& all) {
        const operands own = with_watch_operands(all);
        launch.continue_as(family_, shape, own);
        return launch.source();
    }

    /// Runs the kernel, and then this one, which checks what that has stored.
    void look_again(pending_launch& launch, const launch_shape& shape, const operands& all) {
        const operands own = with_watch_operands(all);
        launch.prepare();
        launch.enqueue();
        launch.continue_as(family_, shape, own);
        launch.prepare();
        launch.enqueue();
    }

    /// How many times the kernel has to run for the table to have held every cell.
    index_t windows(const queue& q, const launch_shape& shape, const operands& all) const {
        const index_t words = words_before(needs_.size(), shape, all);
        return divide_up(words, window_for(q, words));
    }

    /// Runs this kernel in place of the plain one. If `must_know`, it waits, and returns whether all rivals kept apart.
    bool run(pending_launch& launch, const queue& q, const launch_shape& shape, const operands& all, bool must_know) {
        if (!launch.work().features().int64_atomics) refuse(q);
        const index_t words = std::max<index_t>(words_before(needs_.size(), shape, all), 1);
        const index_t window = window_for(q, words);
        std::optional<saved_views> before;
        if (window < words && !launch.is_repeatable()) before.emplace(launch.work(), q, launch.found(), all);

        operands own = with_watch_operands(all);
        operand* const added = own.end() - ir::watch_operand_count;
        const auto part = [&](ir::watch_operand which) -> operand& { return added[static_cast<int>(which)]; };
        const auto set = [&](ir::watch_operand which, int place, auto number) {
            std::memcpy(part(which).bytes.data() + to_size(place) * sizeof number, &number, sizeof number);
        };
        storage table;
        attach_table(q, window, table, part(ir::watch_operand::owners));
        set(ir::watch_operand::layout, ir::watch_layout::window_size, window);
        for (int axis = 0; axis < 3; ++axis)
            set(ir::watch_operand::layout, ir::watch_layout::units + axis, units_of(shape)[axis]);
        for (std::size_t k = 0; k < needs_.size(); ++k)
            set(ir::watch_operand::layout, ir::watch_layout::subject_starts + static_cast<int>(k),
                words_before(k, shape, all));

        launch.continue_as(family_, shape, own);
        bool kept_apart = must_know;
        for (index_t first = 0; first < words; first += window) {
            if (first > 0 && before) before->restore();
            const std::uint64_t stamp = q.stream().owners.next_stamp(q.stream().native.get());
            set(ir::watch_operand::stamp, 0, stamp);
            set(ir::watch_operand::layout, ir::watch_layout::window_start, first);
            launch.prepare();
            launch.enqueue();
            kept_apart = kept_apart && read_flag(q) != stamp;
        }
        return kept_apart && !launch.work().holds_fault();
    }

private:
    static constexpr index_t word_bytes = 8;

    /// The words of the table that a subject needs: for each element of a view, or for each group.
    struct need {
        std::size_t view;
        index_t words;
    };

    operands with_watch_operands(operands all) const {
        const std::size_t numbers = ir::watch_layout::subject_starts + request_.bytes.size();
        const type* const word = &type_of<std::uint64_t>;
        all.push_back(request_);
        all.push_back({.kind = operand_kind::view, .of = word, .rank = 1});
        all.push_back({.of = word, .bytes = std::string(word_bytes, '\0')});
        all.push_back({.of = word, .bytes = std::string(numbers * word_bytes, '\0')});
        return all;
    }

    triple units_of(const launch_shape& shape) const {
        return plan_.depends_on_group ? count_groups(shape.range.extent, shape.range.group) : shape.range.extent;
    }

    index_t words_before(std::size_t end, const launch_shape& shape, const operands& all) const {
        index_t words = 0;
        for (std::size_t k = 0; k < end; ++k)
            words +=
                bytes_of(needs_[k].view == no_operand ? units_of(shape).product() : all[needs_[k].view].shape.size(),
                         needs_[k].words);
        return words;
    }

    /// The table takes at most a quarter of the device's memory, and no more than half of what the arrays have left,
    /// unless that is very little.
    static index_t window_for(const queue& q, index_t words) {
        constexpr index_t least_room = index_t{64} << 20U;
        const device_limits& limits = q.limits();
        const index_t bytes =
            std::min({limits.max_allocation, limits.global_memory / 4, std::max(room_on(q) / 2, least_room)});
        return std::clamp<index_t>(bytes / word_bytes - ir::most_words_in_cell, 1, std::max<index_t>(words, 1));
    }

    /// The flag comes before the window, and the last cell may stick out of it.
    static void attach_table(const queue& q, index_t window, storage& memory, operand& view) {
        command_stream& stream = q.stream();
        if (stream.owners.bytes() <
            (window + ir::most_words_in_cell) * word_bytes) // by half again, for sizes that creep up
            stream.owners.grow_to(stream.context->native.get(),
                                  (window_for(q, window + window / 2) + ir::most_words_in_cell) * word_bytes);
        memory.bytes = stream.owners.bytes();
        memory.buffer = stream.owners.buffer();
        memory.root = memory.buffer.get();
        memory.context = stream.context;
        view.shape = layout::dense({memory.bytes / word_bytes, 1, 1});
        view.memory = borrowed(&memory);
    }

    /// The stamp of the last launch in which two rivals wrote one scalar, or one wrote what another read.
    NDSAFE_DETAIL_COLD static std::uint64_t read_flag(const queue& q) {
        std::uint64_t flag = 0;
        check_status(clEnqueueReadBuffer(q.stream().native.get(), q.stream().owners.buffer().get(), CL_TRUE, 0,
                                         sizeof flag, &flag, 0, nullptr, nullptr),
                     "clEnqueueReadBuffer");
        return flag;
    }

    [[noreturn]] NDSAFE_DETAIL_COLD void refuse(const queue& q) const {
        throw limit_error{text(family_.lowered.where,
                               " has to be watched for races, which takes 64-bit atomics, and \"", q.name(),
                               "\" has none; nd::source says which accesses need `exclusive`")};
    }

    operand request_;
    codegen::schedule plan_;
    kernel_family family_;
    lean_vector<need> needs_;
};

} // namespace ndsafe::detail
