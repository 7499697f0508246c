#pragma once

#include <ndsafe/algorithm/scatter_in_bins.hpp>
#include <ndsafe/algorithm/scatter_job.hpp>
#include <ndsafe/algorithm/scatter_totals.hpp>
#include <ndsafe/core/entry.hpp>
#include <ndsafe/opencl/skeleton.hpp>
#include <ndsafe/runtime/transfer/strided_copy.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <mutex>
#include <string>

// A floating sum by scatter. Adding each value to the destination would round each time, and a `float` would stop
// growing at 2^24 times the values. So the values of each *bin*, which is an element of the destination, first meet in
// a more precise total, and that is added to the bin once.
//
// The totals lie in *slots*. Usually each bin has one. If the bins far outnumber the values, a hash table gives slots
// to just the bins that receive any, so that neither time nor memory depends on the size of the destination.
// Otherwise the bins may take turns in *windows*, which share the same slots and each read all the indices again.

namespace ndsafe::detail {

// Infinities and NaN need no precision, and a bad index needs its fault, so those go straight to the destination. That
// has the same effect however many passes do it. A value is computed only in the window of its bin.
inline constexpr const char* scatter_pass_text = R"(
[](nd::item<Rank> i, Destination destination, nd::in<T, Rank> values, nd::in<Index, Rank> indices, Keys keys,
   Peaks peaks, nd::atomic<Word> totals, nd::index_t first, nd::index_t end, nd::index_t slots, Word one) {
    const auto at = indices[i];
    $find_bin
    if (!is_inside) {
        destination($at).fetch_add(0);
        return;
    }
    if (bin < first || bin >= end) return;
    const T value = $value;
    if (!std::isfinite(value)) {
        destination($at).fetch_add(value);
        return;
    }
    $find_slot
    $step
})";

inline constexpr const char* slot_in_window = "const nd::index_t slot = bin - first;";

// The table's size is a power of two, at least half of it stays empty, and an empty slot has the key 0.
inline constexpr const char* first_probe = R"(
auto key = static_cast<$key>(bin + 1);
std::uint64_t hash = key * 0x9e3779b97f4a7c15u;
hash = (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15u;
nd::index_t slot = static_cast<nd::index_t>((hash ^ (hash >> 32)) & static_cast<std::uint64_t>(slots - 1));
)";

// Of two keys that meet, the greater takes the slot and the lesser moves on. So a search passes only greater keys.
inline constexpr const char* insert_key = R"(
for (;; slot = (slot + 1) & (slots - 1)) {
    const auto old = keys[slot].fetch_max(key);
    if (old == 0 || old == key) break;
    key = std::min(key, old);
}
)";

inline constexpr const char* search_key = R"(
while (keys[slot] > key)
    slot = (slot + 1) & (slots - 1);
)";

inline constexpr const char* flushing_doubles_text = R"(
[](int slot, Word total, Word spill, Destination) {
    for (int part = 0; part < 2; ++part) {
        const Word value = part == 0 ? total : spill;
        if (value == 0) continue;
        $add
    }
})";

inline constexpr const char* scatter_finish_text = R"(
[](nd::item<1> i, nd::inout<T, Axes> destination, Keys keys, Peaks peaks, nd::in<Word> totals, nd::index_t first) {
    const nd::index_t slot = i.x();
    $total
    if (total == 0) return;
    const nd::index_t bin = $bin;
    T& element = destination($coordinates);
    element = static_cast<T>(element + total);
})";

/// The numbers that decide the slots. They only affect speed.
struct scatter_policy {
    index_t few_bins = 65536;  // a slot for each of this many takes less time than the table's extra launch
    index_t most_windows = 64; // the bins take no more turns than this, however short memory is

    // The queue's spare buffers need no allocation and stay in a GPU's cache. Keeping the slots within one of them
    // repays reading the indices again a few times, if they cost nothing to compute.
    index_t pooled_windows = 16;
    index_t pooled_index_bytes = 8 * buffer_pool::largest_buffer;
};

inline scatter_policy scatter_policy_for(const device_limits& limits) {
    if (limits.is_cpu) return {.pooled_windows = 0}; // it reads indices more slowly than it gets new memory
    return {};
}

class scatter_sum {
public:
    /// There is at least one value, and one bin.
    scatter_sum(const queue& q, const scatter_job& job)
        : queue_{q}, job_{job}, totals_form_{q, *job.destination[0].of, job.indices[0].shape.size()} {
        const index_t values = std::min(job.indices[0].shape.size(), bins());
        const auto table = static_cast<index_t>(std::bit_ceil(to_size(2 * values)));
        const type& key = bins() < (index_t{1} << 32) ? type_of<std::uint32_t> : type_of<std::uint64_t>;
        const index_t pooled_slots = buffer_pool::largest_buffer / totals_form_.bytes();
        const index_t wanted_slots = repays_windows_of(pooled_slots) ? pooled_slots : bins();
        const index_t bytes = room(), most_slots = std::min(bytes / totals_form_.bytes(), wanted_slots);
        is_hashed_ = bins() > std::max(2 * table, policy_.few_bins) &&
                     table <= std::min(most_slots, bytes / (totals_form_.bytes() + key.size)) &&
                     (key.size == 4 || q.stream().features.int64_atomics);
        slots_ = is_hashed_ ? table : std::clamp(most_slots, divide_up(bins(), policy_.most_windows), bins());
        totals_ = scratch(totals_form_.word(), slots_ * totals_form_.words);
        if (is_hashed_) keys_ = scratch(key, slots_);
        if (totals_form_.is_fixed_point) peaks_ = scratch(type_of<std::uint32_t>, slots_);
    }

    void run() const {
        for (index_t first = 0; first < (is_hashed_ ? 1 : bins()); first += slots_) {
            for (const operand* each : {&totals_, &keys_, &peaks_})
                clear(*each);
            if (is_hashed_) run_pass(pass::insert, first);
            if (totals_form_.is_fixed_point) run_pass(pass::measure, first);
            if (!add_in_private_bins()) run_pass(pass::add, first);
            finish(first);
        }
    }

private:
    enum class pass : std::uint8_t { insert, measure, add };

    index_t bins() const { return job_.destination[0].shape.size(); }

    bool repays_windows_of(index_t slots) const {
        const operand& indices = job_.indices[0];
        return indices.kind == operand_kind::view &&
               indices.shape.size() <= policy_.pooled_index_bytes / indices.of->size &&
               bins() <= policy_.pooled_windows * slots;
    }

    /// The bytes that the slots may take. Scratch memory may be rounded up to twice its size.
    index_t room() const {
        context_state& context = *queue_.stream().context;
        const std::lock_guard lock{context.mutex};
        const index_t unused = queue_.limits().global_memory - context.allocated_bytes(queue_.stream().device);
        return std::min(queue_.limits().max_allocation, unused / 2);
    }

    operand scratch(const type& of, index_t count) const { return scratch_view(queue_, of, 1, shape_t::sizes(count)); }

    void clear(const operand& part) const {
        if (!part.memory) return;
        // The memory may be much larger than the slots. A fill of whole blocks takes one command.
        const index_t bytes = std::min(round_up(part.shape.size() * part.of->size, 128), part.memory->bytes);
        enqueue_zero_fill(queue_.stream().native.get(), part.memory->buffer.get(), bytes);
    }

    /// What the texts depend on, beside their types.
    int variant() const { return 2 * totals_form_.words + (is_hashed_ ? 1 : 0); }

    std::string pass_text(pass which) const {
        const std::string probe = fill(first_probe, {{"key", keys_.of->size == 4 ? "std::uint32_t" : "std::uint64_t"}});
        const bool inserts = which == pass::insert;
        return fill(scatter_pass_text,
                    {{"value", inserts ? "0" : "values[i]"},
                     {"find_bin", job_.find_bin()},
                     {"at", job_.at()},
                     {"find_slot", is_hashed_ ? probe + (inserts ? insert_key : search_key) : slot_in_window},
                     {"step", inserts ? "" : (which == pass::measure ? measure_peak : totals_form_.add_text())}});
    }

    void run_pass(pass which, index_t first) const {
        const auto source = [&] { return pass_text(which); };
        job_.run(queue_, {"nd::scatter", source, 3 * variant() + static_cast<int>(which)},
                 {{type_kind::atomic, job_.destination},
                  {type_kind::in, job_.values},
                  {type_kind::in, job_.indices},
                  {which == pass::insert ? type_kind::atomic : type_kind::in, keys_},
                  {which == pass::measure ? type_kind::atomic : type_kind::in, peaks_},
                  {type_kind::atomic, totals_},
                  {type_kind::in, value_parts(first)},
                  {type_kind::in, value_parts(is_hashed_ ? bins() : first + slots_)},
                  {type_kind::in, value_parts(slots_)},
                  {type_kind::in, totals_form_.one()}});
    }

    /// Does nothing and returns false, unless the bins are few. A double is precise enough for a group's floats.
    bool add_in_private_bins() const {
        const bool has_floats = job_.destination[0].of->size == 4;
        const private_bins totals{bins(), type_of<double>,
                                  has_floats ? codegen::bin_rule::add : codegen::bin_rule::add_exactly};
        if (totals_form_.is_fixed_point || is_hashed_ || slots_ < bins() || !repays_private_bins(queue_, job_, totals))
            return false;
        const auto source = [&] { return fill(flushing_doubles_text, {{"add", totals_form_.add_text()}}); };
        const operands one = totals_form_.one();
        scatter_in_bins(queue_, job_, totals, one,
                        totals.flushed_by({"nd::scatter", source, variant()}, job_.destination[0],
                                          {{"totals", sole_part(totals_), 0, type_kind::atomic}, {"one", one}}));
        return true;
    }

    void finish(index_t first) const {
        const auto source = [&] {
            return fill(scatter_finish_text,
                        {{"total", totals_form_.total_text()},
                         {"bin", is_hashed_ ? "static_cast<nd::index_t>(keys[slot]) - 1" : "first + slot"},
                         {"coordinates", job_.at_bin()}});
        };
        dispatch(queue_, {{1, shape_t::sizes(std::min(slots_, bins() - first))}},
                 bind_kernel({"nd::scatter", source, variant()}, position_type(type_kind::item, 1),
                             {{type_kind::inout, job_.destination},
                              {type_kind::in, keys_},
                              {type_kind::in, peaks_},
                              {type_kind::in, totals_},
                              {type_kind::in, value_parts(first)}}));
    }

    const queue& queue_;
    const scatter_job& job_;
    const scatter_policy policy_ = scatter_policy_for(queue_.limits());
    const totals_form totals_form_;
    bool is_hashed_ = false;
    index_t slots_ = 0;
    operand totals_;
    operand keys_ = value_parts(0)[0], peaks_ = keys_; // a number stands in for those that are not needed
};

NDSAFE_DETAIL_ENTRY void scatter_floating_sum(const queue& q, const scatter_job& job) {
    scatter_sum{q, job}.run();
}

} // namespace ndsafe::detail
