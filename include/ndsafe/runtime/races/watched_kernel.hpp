#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/watched.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>
#include <ndsafe/runtime/races/saved_views.hpp>
#include <ndsafe/runtime/races/watch_arguments.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

namespace ndsafe::detail {

/// A kernel with some of its subjects watched in one way, and how to run that.
class watched_kernel {
public:
    NDSAFE_DETAIL_COLD watched_kernel(const kernel_family& plain, const launch_shape& shape, const operands& all,
                                      codegen::race_search how, operand request,
                                      const lean_vector<ir::subject>& subjects)
        : how_{how}, request_{std::move(request)}, plan_{codegen::watched(plain.plan)},
          family_{plan_, plain.device(), shape, watch_arguments{all, request_}.all} {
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
        const watch_arguments given{all, request_};
        launch.continue_as(family_, shape, given.all);
        return launch.source();
    }

    /// Runs a second look, after the plain kernel.
    void look_again(pending_launch& launch, const queue& q, const launch_shape& shape, const operands& all) {
        watch_arguments given{all, request_};
        if (how_.is_screened) {
            ++q.stream().owners.screens;
            given.attach_doubt(q.stream());
        }
        launch.continue_as(family_, shape, given.all);
        launch.run();
    }

    /// How many times the kernel has to run for the table to have held every cell.
    index_t windows(const queue& q, const launch_shape& shape, const operands& all) const {
        const index_t words = words_before(needs_.size(), shape, all);
        return divide_up(words, window_for(q, words));
    }

    /// Runs with the table of owners. If `must_know`, it waits, and returns whether all rivals kept apart.
    bool run(pending_launch& launch, const queue& q, const launch_shape& shape, const operands& all, bool must_know) {
        const index_t words = std::max<index_t>(words_before(needs_.size(), shape, all), 1);
        const index_t window = window_for(q, words);
        std::optional<saved_views> before;
        if (window < words && !how_.is_screened && !launch.is_repeatable())
            before.emplace(launch.work(), q, launch.found(), all);

        watch_arguments given{all, request_};
        given.attach_owners(q, window);
        if (how_.is_screened) given.attach_doubt(q.stream());
        for (int axis = 0; axis < 3; ++axis)
            given.lay_out(ir::watch_layout::units + axis, units_of(shape)[axis]);
        for (std::size_t k = 0; k < needs_.size(); ++k)
            given.lay_out(ir::watch_layout::subject_starts + static_cast<int>(k), words_before(k, shape, all));

        launch.continue_as(family_, shape, given.all);
        bool kept_apart = must_know;
        for (index_t first = 0; first < words; first += window) {
            if (first > 0 && before) before->restore();
            const std::uint64_t stamp = given.stamp_launch(q.stream());
            given.lay_out(ir::watch_layout::window_start, first);
            launch.run();
            kept_apart = kept_apart && read_flag(q) != stamp;
        }
        return kept_apart;
    }

private:
    /// The words of the table that a subject needs: for each element of a view, or for each group.
    struct need {
        std::size_t view;
        index_t words;
    };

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

    /// The stamp of the last launch in which two rivals wrote one scalar, or one wrote what another read.
    NDSAFE_DETAIL_COLD static std::uint64_t read_flag(const queue& q) {
        std::uint64_t flag = 0;
        check_status(clEnqueueReadBuffer(q.stream().native.get(), q.stream().owners.buffer().get(), CL_TRUE, 0,
                                         sizeof flag, &flag, 0, nullptr, nullptr),
                     "clEnqueueReadBuffer");
        return flag;
    }

    codegen::race_search how_;
    operand request_;
    codegen::schedule plan_;
    kernel_family family_;
    lean_vector<need> needs_;
};

} // namespace ndsafe::detail
