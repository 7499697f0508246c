#pragma once

#include <ndsafe/ir/passes/watch.hpp>
#include <ndsafe/runtime/memory/allocation.hpp>
#include <ndsafe/runtime/queue/queue.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>

namespace ndsafe::detail {

inline constexpr index_t owner_word_bytes = 8;

/// How many of these words the table of owners may hold at once. It takes at most a quarter of the device's memory, and
/// no more than half of what the arrays have left, unless that is very little.
inline index_t window_for(const queue& q, index_t words) {
    constexpr index_t least_room = index_t{64} << 20U;
    const device_limits& limits = q.limits();
    const index_t bytes =
        std::min({limits.max_allocation, limits.global_memory / 4, std::max(room_on(q) / 2, least_room)});
    return std::max<index_t>(std::min(bytes / owner_word_bytes - ir::most_words_in_cell, words), 1);
}

/// A user's operands, followed by those of a kernel that looks for races.
class watch_arguments {
public:
    watch_arguments(operands own, const operand& request) : all{std::move(own)} {
        const auto numbers = [](std::size_t count) {
            return operand{.of = &type_of<std::uint64_t>, .bytes = std::string(count * owner_word_bytes, '\0')};
        };
        const operand words{.kind = operand_kind::view, .of = &type_of<std::uint64_t>, .rank = 1};
        append_parts(all, operands{request, words, words, numbers(2),
                                   numbers(ir::watch_layout::subject_starts + request.bytes.size())});
    }
    watch_arguments(const watch_arguments&) = delete;
    watch_arguments& operator=(const watch_arguments&) = delete;

    operands all;

    void lay_out(int place, index_t number) {
        set(ir::watch_operand::layout, place, static_cast<std::uint64_t>(number));
    }

    /// Gives the next launch a new stamp, and returns that.
    std::uint64_t stamp_launch(command_stream& stream) {
        const std::uint64_t stamp = stream.owners.next_stamp(stream.native.get());
        set(ir::watch_operand::stamps, ir::launch_stamp, stamp);
        return stamp;
    }

    void attach_doubt(command_stream& stream) {
        attach(ir::watch_operand::doubt, stream, stream.owners.doubt(stream.context->native.get()), owner_word_bytes);
        set(ir::watch_operand::stamps, ir::doubt_stamp, stream.owners.screens);
    }

    /// The flag comes before the window, and the last cell may stick out of it. A table that has to grow takes half as
    /// much again, for sizes that creep up.
    void attach_owners(const queue& q, index_t window) {
        command_stream& stream = q.stream();
        const auto bytes_for = [](index_t words) { return (words + ir::most_words_in_cell) * owner_word_bytes; };
        if (stream.owners.bytes() < bytes_for(window))
            stream.owners.grow_to(stream.context->native.get(),
                                  bytes_for(std::max(window, window_for(q, window + window / 2))));
        attach(ir::watch_operand::owners, stream, stream.owners.buffer(), stream.owners.bytes());
        lay_out(ir::watch_layout::window_size, window);
    }

private:
    operand& part(ir::watch_operand which) { return (all.end() - ir::watch_operand_count)[static_cast<int>(which)]; }

    void set(ir::watch_operand which, int place, std::uint64_t number) {
        std::memcpy(part(which).bytes.data() + place * owner_word_bytes, &number, sizeof number);
    }

    void attach(ir::watch_operand which, const command_stream& stream, const compute::buffer& buffer, index_t bytes) {
        storage& memory = memories_[static_cast<int>(which)];
        memory.bytes = bytes;
        memory.buffer = buffer;
        memory.root = buffer.get();
        memory.context = stream.context;
        part(which).shape = layout::dense({bytes / owner_word_bytes, 1, 1});
        part(which).memory = borrowed(&memory);
    }

    storage memories_[2];
};

} // namespace ndsafe::detail
