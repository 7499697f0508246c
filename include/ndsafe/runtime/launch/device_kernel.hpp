#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/kernels/folded_grid.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/opencl/generated_kernel.hpp>
#include <ndsafe/opencl/stack_use.hpp>
#include <ndsafe/range/plan.hpp>
#include <ndsafe/runtime/queue/submission.hpp>

#include <cstddef>
#include <string>
#include <utility>

namespace ndsafe::detail {

/// One variant of a generated kernel, which is built when it is first needed. A submission guards it.
class device_kernel {
public:
    NDSAFE_DETAIL_COLD device_kernel(const codegen::variant& made_as, codegen::generated_kernel generated)
        : form{made_as}, code{std::move(generated)} {}

    const codegen::variant form;
    const codegen::generated_kernel code;

    bool is_built() const { return native_.get() != nullptr; }

    /// The largest group that the driver says this kernel can run in.
    index_t max_group_size(submission& work, const queue& q) {
        if (!is_built()) build(work, q);
        return max_group_size_;
    }

    /// The checks on arithmetic that this variant lacks, and that a launch cannot do without.
    ir::site_set doubts(const operands& all, const codegen::placement& placed) const {
        return code.bounds.doubts(placed.positions, {all, placed.numbers});
    }

    /// Works out the interior of a launch. Returns false, leaving it, if this variant's 32-bit integers could overflow.
    bool prove(const operands& all, const codegen::placement& placed, box& interior) {
        const launch_values values{all, placed.numbers};
        if (!code.bounds.fits_32_bits(placed.positions, values)) return false;
        if (!code.bounds.has_obligations())
            interior = placed.provable;
        else
            interior =
                codegen::extent_of(placed.provable).empty() ? box{} : code.bounds.interior(placed.provable, values);
        return true;
    }

    /// Sizes the local memory of a built kernel that takes it as a parameter, for the launches that follow.
    void bind_local_memory(index_t bytes) {
        if (bytes == bound_local_bytes_) return;
        submission::bind_bytes(native_.get(), static_cast<cl_uint>(1 + code.buffers.size()), nullptr, to_size(bytes));
        bound_local_bytes_ = bytes;
    }

    /// Enqueues a kernel that has been built. A view with no memory stands for the submission's results. Unless the
    /// launch `has_users_items`, its faults name none.
    void run(submission& work, const queue& q, const operands& all, const codegen::placement& placed,
             const range_plan& plan, const box& interior, bool has_users_items = true) {
        cl_uint index = 1;
        for (const std::size_t position : code.buffers)
            bind_view(work, index++, all[position]);
        if (code.takes_fault_record) {
            bind_buffer(index, work.claim_buffer());
            bind_buffer(index + 1, work.report_buffer());
        }

        settings& numbers = numbers_;
        for (const auto& member : code.arguments.members()) {
            if (member.source.from != argument::source::setting) continue;
            const auto which = static_cast<setting>(member.source.which);
            numbers[which][member.source.axis] = placed.numbers[which][member.source.axis];
        }
        numbers[setting::first_site][0] = has_users_items ? first_site_ : first_itemless_site_;
        numbers[setting::interior_first] = interior.first;
        numbers[setting::interior_end] = interior.end;
        for (index_t k = 0; k < plan.enqueues; ++k) {
            const enqueue_box piece = plan.enqueue(k);
            grid items{.rank = plan.rank, .local = plan.group};
            numbers[setting::first_group][0] = piece.first_group[2];
            for (int axis = 0; axis < grid_rank; ++axis) {
                items.global[axis] = piece.groups[axis] * plan.group[axis];
                if (axis == 2 && codegen::is_folded(placed)) break;
                const index_t per_group = placed.span[axis] == 0 ? 1 : plan.group[axis] * placed.span[axis];
                numbers[setting::first][axis] =
                    placed.numbers[setting::first][axis] + piece.first_group[axis] * per_group;
            }
            code.arguments.pack({all, numbers}, block_);
            bind_block(q);
            work.enqueue(native_.get(), items, code.where, !code.sites.empty());
        }
    }

private:
    NDSAFE_DETAIL_COLD void check_features(const submission& work, const queue& q) const {
        if (code.uses_doubles && !q.limits().fp64)
            throw limit_error{text(code.where, " uses double, which \"", q.name(),
                                   "\" does not have; use float, with literals such as 0.5f")};
        if (code.uses_long_atomics && !work.features().int64_atomics)
            throw limit_error{
                text(code.where, " uses 64-bit atomics, which \"", q.name(), "\" does not have; use 32-bit elements")};
        if (code.local_bytes > q.limits().local_memory)
            throw limit_error{text(code.where, " needs ", code.local_bytes,
                                   " bytes of local memory, over the limit of ", q.limits().local_memory, " on \"",
                                   q.name(), "\"; use smaller shared arrays or groups")};
    }

    NDSAFE_DETAIL_COLD void build(submission& work, const queue& q) {
        check_features(work, q);
        const bool is_on_cpu = has_type(q.stream().device, CL_DEVICE_TYPE_CPU);
        // A CPU only ever rehearses the GPU schedule, so where its driver miscompiles that, it goes unoptimised.
        const codegen::driver_quirks& quirks = work.features().quirks;
        const bool is_fragile = (quirks.breaks_skipped_barriers && code.may_skip_barriers) ||
                                (quirks.breaks_gpu_kernels_on_cpus && is_on_cpu && !q.limits().is_cpu);
        const std::string options = text(is_fragile ? "-w -cl-opt-disable" : "-w", code.options);
        compute::kernel built =
            create_kernel(work.build(code.source, options, code.remarks), codegen::generated_kernel_name);
        max_group_size_ = kernel_group_limit(built.get(), q);
        // A CPU keeps the variables of a whole group on one stack.
        if (is_on_cpu && code.private_bytes > 0)
            max_group_size_ = std::min(max_group_size_, codegen::max_stack_bytes / code.private_bytes);
        if (!code.sites.empty()) register_sites(work);
        native_ = std::move(built);
    }

    NDSAFE_DETAIL_COLD void register_sites(const submission& work) {
        first_site_ = work.register_sites(code.sites);
        lean_vector<fault_site> itemless = code.sites;
        for (fault_site& site : itemless)
            site.names_item = false;
        first_itemless_site_ = work.register_sites(itemless);
    }

    void bind_buffer(cl_uint index, cl_mem buffer) {
        submission::bind_bytes(native_.get(), index, &buffer, sizeof(cl_mem));
    }

    // A kernel keeps its arguments, and setting one again costs a tenth of a microsecond.

    void bind_view(submission& work, cl_uint index, const operand& view) {
        index_t& bound = bound_serials_[index - 1];
        const index_t serial = view.memory && !view.shape.extent.empty() ? view.memory->serial : 0;
        // Another context has its own serial numbers, but `submission::use` has refused its memory.
        if (serial != 0 && serial == bound) return;
        bound = 0;
        if (!view.memory) return bind_buffer(index, work.report_buffer());
        work.bind(native_.get(), index, view.shape.extent.empty() ? *no_storage() : *view.memory);
        bound = serial;
    }

    void bind_block(const queue& q) {
        if (block_ == bound_block_) return;
        bound_block_.clear();
        if (code.has_block_in_memory) { // a new buffer, as earlier launches may still be reading the last
            uploaded_ = q.stream().constant_buffer(block_.data(), std::ssize(block_));
            bind_buffer(0, uploaded_.get());
        } else {
            submission::bind_bytes(native_.get(), 0, block_.data(), block_.size());
        }
        bound_block_ = block_;
    }

    compute::kernel native_;
    index_t max_group_size_ = 0;
    int first_site_ = 0, first_itemless_site_ = 0;
    settings numbers_; // of the launch at hand; only those that the kernel takes are copied
    std::string block_;

    lean_vector<index_t> bound_serials_ = lean_vector<index_t>(code.buffers.size());
    std::string bound_block_;
    index_t bound_local_bytes_ = 0;
    compute::buffer uploaded_;
};

} // namespace ndsafe::detail
