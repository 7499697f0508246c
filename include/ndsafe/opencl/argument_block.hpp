#pragma once

#include <ndsafe/core/index.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/ir/argument.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

namespace ndsafe::detail::codegen {

/// All of a kernel's arguments but its buffers, as one struct, so that a launch sets them with one call.
class argument_block {
public:
    struct member {
        argument source;
        const type* of;
        std::string name;
        index_t at;
    };

    const lean_vector<member>& members() const { return members_; }
    index_t size() const { return round_up(end_, alignment_); }

    const member* find(const argument& source) const {
        for (const member& m : members_)
            if (m.source == source) return &m;
        return nullptr;
    }

    const member& add(const argument& source, const type& of, std::string name) {
        const index_t at = round_up(end_, of.alignment);
        end_ = at + of.size;
        alignment_ = std::max(alignment_, of.alignment);
        return members_.push_back({source, &of, std::move(name), at});
    }

    void pack(const launch_values& launch, std::string& block) const {
        block.assign(static_cast<std::size_t>(size()), '\0');
        for (const member& m : members_) {
            index_t number = 0;
            const void* const bytes = launch.bytes_of(m.source, m.of->size, number);
            if (m.of->size == sizeof number) // most are, and a copy of a fixed size needs no call
                std::memcpy(block.data() + m.at, bytes, sizeof number);
            else
                std::memcpy(block.data() + m.at, launch.all[m.source.which].bytes.data(), to_size(m.of->size));
        }
    }

private:
    lean_vector<member> members_;
    index_t end_ = 0;
    index_t alignment_ = 1;
};

} // namespace ndsafe::detail::codegen
