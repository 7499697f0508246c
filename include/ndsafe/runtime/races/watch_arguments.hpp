#pragma once

#include <ndsafe/ir/passes/watch.hpp>
#include <ndsafe/runtime/queue/queue.hpp>
#include <ndsafe/runtime/races/table_size.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>

namespace ndsafe::detail {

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

    void attach_doubt(command_stream& stream) {
        attach(ir::watch_operand::doubt, stream, stream.owners.doubt(stream.context->native.get()), owner_word_bytes);
        set(ir::watch_operand::stamps, ir::doubt_stamp, stream.owners.screens);
    }

    /// Readies the table for one launch, and returns its stamp. The flag comes before the window, and the last cell may
    /// stick out of it. A table that has to grow takes half as much again, for sizes that creep up.
    std::uint64_t attach_owners(const queue& q, index_t window) {
        command_stream& stream = q.stream();
        const auto bytes_for = [](index_t words) { return (words + ir::most_words_in_cell) * owner_word_bytes; };
        const std::uint64_t launch =
            stream.owners.prepare(stream.context->native.get(), stream.native.get(), bytes_for(window),
                                  bytes_for(std::max(window, window_for(q, window + window / 2))));
        const std::uint64_t stamp = launch << ir::watch_word::launch_shift;
        attach(ir::watch_operand::owners, stream, stream.owners.buffer(), stream.owners.bytes());
        set(ir::watch_operand::stamps, ir::launch_stamp, stamp);
        lay_out(ir::watch_layout::window_size, window);
        return stamp;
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
        part(which).shape = layout::dense(shape_t::sizes(bytes / owner_word_bytes));
        part(which).memory = borrowed(&memory);
    }

    storage memories_[2];
};

} // namespace ndsafe::detail
