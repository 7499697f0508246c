#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/ownership.hpp>
#include <ndsafe/language/fault.hpp>
#include <ndsafe/runtime/memory/allocation.hpp>
#include <ndsafe/runtime/memory/storage.hpp>
#include <ndsafe/runtime/queue/event.hpp>
#include <ndsafe/runtime/queue/fork.hpp>
#include <ndsafe/runtime/queue/queue.hpp>
#include <ndsafe/runtime/queue/trace.hpp>

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>

namespace ndsafe::detail {

/// The geometry of one enqueue, in items.
struct grid {
    int rank = 1;
    triple global{1, 1, 1};
    triple local{1, 1, 1};
    triple offset{0, 0, 0};
    bool is_group_fixed = false; // the kernel may be wrong with any other group size
};

NDSAFE_DETAIL_COLD inline compute::kernel create_kernel(const compute::program& program, const char* name) {
    cl_int status = CL_SUCCESS;
    compute::kernel kernel{clCreateKernel(program.get(), name, &status), false};
    if (status == CL_INVALID_KERNEL_NAME) throw source_error{text("the source has no kernel named \"", name, "\"")};
    check_status(status, "clCreateKernel");
    return kernel;
}

/// The most items in a group of this kernel, which can be fewer than the device allows.
inline index_t kernel_group_limit(cl_kernel kernel, const queue& q) {
    std::size_t size = 0;
    check_status(
        clGetKernelWorkGroupInfo(kernel, q.stream().device, CL_KERNEL_WORK_GROUP_SIZE, sizeof size, &size, nullptr),
        "clGetKernelWorkGroupInfo");
    return static_cast<index_t>(size);
}

/// The one door to the driver for launches. While it lives, this thread has the queue and its kernels to itself.
/// Submissions on one thread may nest. Launching allocates nothing, and seldom makes a `cl_event` unless profiling.
class submission {
public:
    /// `target` must outlive the submission.
    explicit submission(const queue& target)
        : queue_{target}, stream_{target.stream()}, lock_{mutex_of(stream_)},
          channel_{stream_.channel_of_this_thread()} {}
    explicit submission(const queue&&) = delete;

    const device_features& features() const { return stream_.features; }

    /// Refuses memory that this device cannot use.
    void check_reachable(const storage& memory) const {
        if (memory.is_on_host())
            throw argument_error{"a device cannot reach a view of host memory; copy it into an nd::array first, or "
                                 "launch on nd::host"};
        if (memory.kind == storage_kind::partitioned)
            throw argument_error{"an nd::partitioned is spread over its device group; pass that in place of the queue"};
        if (memory.kind == storage_kind::svm && !features().svm)
            throw limit_error{text("\"", stream_.name,
                                   "\" has no shared virtual memory (SVM), or this program was built "
                                   "with CL_TARGET_OPENCL_VERSION below 200; use an nd::array instead")};
        if (memory.context && memory.context != stream_.context)
            throw argument_error{text("the memory belongs to another OpenCL context than this queue on \"",
                                      stream_.name, "\"; make it on this queue, or copy it through the host")};
    }

    /// Refuses memory that a kernel of this device cannot read, or write.
    void check_usable(const storage& memory, bool writes) const {
        check_reachable(memory);
        if (memory.access != CL_MEM_READ_WRITE)
            check_access(memory, writes ? memory_use::kernel_write : memory_use::kernel_read);
    }

    /// Announces that the commands which follow read `memory`, or write it.
    /// It refuses memory that the device cannot reach, and throws the fault of a foreign kernel that wrote it.
    void use(const storage& memory, bool writes) {
        use(memory, writes ? memory_use::kernel_write : memory_use::kernel_read);
    }
    void use(const storage& memory, memory_use how) {
        if (memory.context != stream_.context || memory.kind != storage_kind::buffer) check_reachable(memory);
        if (memory.access != CL_MEM_READ_WRITE) check_access(memory, how);
        if (memory.history) memory.history->prepare(stream_, channel_, how);
    }

    /// Passes the start of `memory`. If it has no bytes, the kernel gets 64 KiB that it may read.
    void bind(cl_kernel kernel, cl_uint index, const storage& memory) {
#ifdef CL_VERSION_2_0
        if (memory.kind == storage_kind::svm)
            return check_status(clSetKernelArgSVMPointer(kernel, index, memory.pointer), "clSetKernelArgSVMPointer");
#endif
        cl_mem buffer = memory.bytes > 0 ? memory.buffer.get() : stream_.placeholder_buffer();
        bind_bytes(kernel, index, &buffer, sizeof(cl_mem));
    }

    /// Passes a value, or local memory if `bytes` is null.
    static void bind_bytes(cl_kernel kernel, cl_uint index, const void* bytes, std::size_t size) {
        check_status(clSetKernelArg(kernel, index, size, bytes), "clSetKernelArg");
    }

    /// This thread's `fault_record`, and from `report_channel::results_offset` on its room for results.
    cl_mem report_buffer() const { return channel_->report_buffer(); }

    /// See `report_channel::claim_buffer`.
    cl_mem claim_buffer() const { return channel_->claim_buffer(); }

    /// The number of the first site. A kernel reports site k by writing that number plus k to `fault_record::site`.
    int register_sites(std::span<const fault_site> sites) const { return stream_.context->sites.add(sites); }

    /// Builds for this device, as OpenCL C 1.2 unless `options` names a version. The context keeps recent programs.
    /// The `remarks` are for the trace.
    NDSAFE_DETAIL_COLD compute::program build(const std::string& source, std::string options = {},
                                              std::span<const std::string> remarks = {}) const {
        if (!contains(options, "-cl-std=")) options += " -cl-std=CL1.2";
        if (features().exact_divide_sqrt) options += " -cl-fp32-correctly-rounded-divide-sqrt";
        ++stream_.counters.builds;
        program_cache::key key{stream_.device, std::move(options), source};
        compute::program program = stream_.context->programs.find(key);
        if (program.get() != nullptr) return program;

        const std::optional<trace_timer> timer = start_trace();
        program = build_program(stream_.context->native.get(), stream_.device, source, key.options);
        if (timer) timer->print(text("build of ", source.size(), " bytes of OpenCL C"), remarks);
        stream_.context->programs.insert(std::move(key), program);
        return program;
    }

    /// `name` is for messages: "the kernel at lattice.cpp:31", or "nd::gather". A grid without items does nothing.
    void enqueue(cl_kernel kernel, const grid& items, const std::string& name, bool may_fault) {
        if (items.global.empty()) return;
        stream_.pending_work->before_launch();
        const std::optional<trace_timer> timer = start_trace();
        std::size_t global[3], local[3], offset[3];
        for (int axis = 0; axis < 3; ++axis) {
            global[axis] = to_size(items.global[axis]);
            local[axis] = to_size(items.local[axis]);
            offset[axis] = to_size(items.offset[axis]);
        }
        compute::event profiled;
        const cl_int status = clEnqueueNDRangeKernel(stream_.native.get(), kernel, static_cast<cl_uint>(items.rank),
                                                     items.offset == triple{0, 0, 0} ? nullptr : offset, global, local,
                                                     0, nullptr, stream_.is_profiling ? &profiled.get() : nullptr);
        if (status != CL_SUCCESS) raise_refusal(status, items, name);
        channel_->note_launch(name, may_fault);
        std::atomic<index_t>& launches = stream_.counters.launches; // written only under the lock
        launches.store(launches.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
        if (stream_.is_profiling) note_profiled(profiled);
        if (timer) timer->print(text("launch of ", name, ": ", describe(items)));
    }

    /// Waits, throws this thread's fault if it has one, and otherwise copies the first `bytes` of its results.
    /// Other threads have the queue meanwhile, unless an enclosing submission holds it.
    void read_results(void* to, index_t bytes) {
        lock_.unlock();
        try {
            channel_->collect(to, bytes);
            stream_.raise_faults();
        } catch (...) {
            lock_.lock();
            throw;
        }
        lock_.lock();
    }

    /// Waits, and says whether this thread has a fault, which stays for the next wait to throw.
    bool holds_fault() const { return channel_->holds_fault_of(channel_->next_launch() - 1); }

    /// Stands for all that this submission has enqueued.
    event finish_event() const {
        return event{{queue_.state().stream, channel_.get(), channel_->next_launch() - 1, profiled_}};
    }

private:
    static std::recursive_mutex& mutex_of(command_stream& stream) {
        check_not_forked();
        return stream.mutex;
    }

    // OpenCL leaves these undefined, and drivers do not check.
    static void check_access(const storage& memory, memory_use how) {
        const bool is_read_only = memory.access == CL_MEM_READ_ONLY;
        if (how == (is_read_only ? memory_use::kernel_write : memory_use::kernel_read))
            throw argument_error{text("a kernel cannot ", is_read_only ? "write a read-only" : "read a write-only",
                                      " buffer; create the buffer as read_write")};
    }

    std::optional<trace_timer> start_trace() const {
        return stream_.is_tracing ? std::optional<trace_timer>{stream_} : std::nullopt;
    }

    void note_profiled(const compute::event& command) {
        profiled_ = share_handles(new profiled_commands{profiled_ ? profiled_->first : command, command});
    }

    NDSAFE_DETAIL_COLD static std::string describe(const grid& items) {
        return text(join(items.global, items.rank, "x"), " items in groups of ", join(items.local, items.rank, "x"),
                    items.offset == triple{0, 0, 0} ? "" : text(" from ", join(items.offset, items.rank, ", ")));
    }

    [[noreturn]] NDSAFE_DETAIL_COLD void raise_refusal(cl_int status, const grid& items,
                                                       const std::string& name) const {
        if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE ||
            status == CL_OUT_OF_RESOURCES)
            throw limit_error{
                text("\"", stream_.name, "\" cannot run ", name, " as ", describe(items), ": ", status_name(status),
                     "; the kernel needs too many registers or too much local "
                     "memory for that group size, so ",
                     items.is_group_fixed ? "adapt the kernel, or use another device" : "use a smaller one")};
        raise_driver_failure(status, text("the launch of ", name));
    }

    const queue& queue_;
    command_stream& stream_;
    std::unique_lock<std::recursive_mutex> lock_;
    const std::shared_ptr<report_channel>& channel_;
    std::shared_ptr<const profiled_commands> profiled_;
};

/// The `Cache` in one of a queue's slots, which a submission guards. The first call makes it from `arguments`.
template <class Cache, class... Arguments>
Cache& cache_in(std::shared_ptr<void>& slot, const submission& /*held*/, Arguments&&... arguments) {
    if (!slot) slot = share(new Cache(std::forward<Arguments>(arguments)...));
    return *static_cast<Cache*>(slot.get());
}

} // namespace ndsafe::detail
