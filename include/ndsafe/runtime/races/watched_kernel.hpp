#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/watched.hpp>
#include <ndsafe/runtime/launch/dispatch.hpp>
#include <ndsafe/runtime/races/saved_views.hpp>
#include <ndsafe/runtime/races/watch_arguments.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace ndsafe::detail {

/// A launch on its way, and what the user gave for it. `pending` may go on with other kernels and operands.
struct user_launch {
    pending_launch& pending;
    const queue& q;
    const launch_shape& shape;
    const operands& all;
};

/// A kernel with some of its subjects watched in one way, and how to run that.
class watched_kernel {
public:
    NDSAFE_DETAIL_COLD watched_kernel(const kernel_family& plain, const launch_shape& shape, const operands& all,
                                      codegen::race_search how, operand request)
        : how_{how}, request_{std::move(request)}, plan_{codegen::watched(plain.plan, how)},
          family_{plan_, plain.device(), shape, watch_arguments{all, request_}.all} {}

    bool answers(const operand& request) const { return request.bytes == request_.bytes; }

    std::string source(const user_launch& launch) {
        const watch_arguments given{launch.all, request_};
        launch.pending.continue_as(family_, launch.shape, given.all);
        return launch.pending.source();
    }

    /// Runs a second look, after the plain kernel.
    void look_again(const user_launch& launch) {
        watch_arguments given{launch.all, request_};
        if (how_.is_screened) {
            ++launch.q.stream().owners.screens;
            given.attach_doubt(launch.q.stream());
        }
        launch.pending.continue_as(family_, launch.shape, given.all);
        launch.pending.run();
    }

    /// Runs with the table of owners, once for each window. If `must_know`, it waits, and returns whether all rivals
    /// kept apart.
    bool run(const user_launch& launch, const table_plan& table, bool must_know) {
        std::optional<saved_views> before;
        if (table.window < table.words && !how_.is_screened && !launch.pending.is_repeatable())
            before.emplace(launch.pending.work(), launch.q, launch.pending.found(), launch.all);

        watch_arguments given{launch.all, request_};
        if (how_.is_screened) given.attach_doubt(launch.q.stream());
        for (int axis = 0; axis < max_rank; ++axis)
            given.lay_out(ir::watch_layout::units + axis, table.units[axis]);
        for (int place = ir::watch_layout::subject_starts; const index_t start : table.starts)
            given.lay_out(place++, start);

        launch.pending.continue_as(family_, launch.shape, given.all);
        bool kept_apart = must_know;
        for (index_t first = 0; first < table.words; first += table.window) {
            if (first > 0 && before) before->restore();
            const std::uint64_t stamp = given.attach_owners(launch.q, table.window);
            given.lay_out(ir::watch_layout::window_start, first);
            launch.pending.run();
            kept_apart = kept_apart && read_flag(launch.q) != stamp;
        }
        return kept_apart;
    }

private:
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
};

} // namespace ndsafe::detail
