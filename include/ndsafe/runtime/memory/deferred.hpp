#pragma once

#include <ndsafe/core/entry.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/runtime/memory/storage.hpp>
#include <ndsafe/runtime/queue/queue.hpp>

#include <algorithm>
#include <memory>
#include <utility>

// Some parts of an expression, such as a reduction, must not be computed again for each element that reads them. Such a
// part is a view of *deferred* memory, which is filled when the expression runs, once however many views it has.

namespace ndsafe::detail {

/// Views and expressions hold it like any storage, and so need not know about it.
struct deferred_storage : storage {
    deferred_storage() = default;
    deferred_storage(const deferred_storage&) = delete;
    deferred_storage& operator=(const deferred_storage&) = delete;

    operands source; // what it is computed from
    int depth = 1;   // of the deferred memory within that, and itself

    /// Enqueues the work, on a copy of `source` that has nothing deferred, and returns the memory that it fills.
    virtual std::shared_ptr<storage> compute(const queue& q, const operands& ready) const = 0;

    /// Writes an expression that reads this memory to a view on the device, if it knows a way that needs no such
    /// memory.
    virtual bool write_directly(const queue& q, const operands& reader, const operand& destination) const = 0;

protected:
    ~deferred_storage() = default;
};

inline const deferred_storage* deferred_of(const operand& part) {
    const bool is_deferred = part.memory && part.memory->kind == storage_kind::deferred;
    return is_deferred ? static_cast<const deferred_storage*>(part.memory.get()) : nullptr;
}

/// The first deferred memory that a tree of operands reads, if any.
inline const deferred_storage* first_deferred(const operands& all) {
    for (const operand& part : all)
        if (const deferred_storage* const found = deferred_of(part)) return found;
    return nullptr;
}

/// Computes deferred memory, and remembers it. So nothing that it reads may be written in the meantime.
class resolver {
public:
    /// Gives a view the memory that it stands for, by `compute(deferred, its resolved source)`.
    template <class Compute>
    void resolve(operand& view, const Compute& compute) {
        const deferred_storage* const deferred = deferred_of(view);
        if (deferred == nullptr) return;
        const auto is_wanted = [&](const known_memory& each) { return each.deferred == view.memory; };
        const known_memory* found = std::find_if(known_.begin(), known_.end(), is_wanted);
        if (found == known_.end()) {
            operands ready = deferred->source;
            for (operand& part : ready)
                resolve(part, compute);
            found = &known_.push_back({view.memory, compute(*deferred, ready)});
        }
        view.memory = found->computed;
    }

    void resolve(operand& view, const queue& q) {
        resolve(view, [&](const deferred_storage& work, const operands& ready) { return work.compute(q, ready); });
    }

private:
    struct known_memory {
        std::shared_ptr<storage> deferred, computed;
    };

    lean_vector<known_memory> known_;
};

/// Enqueues all that is deferred in a tree of operands, and returns one that reads the results.
NDSAFE_DETAIL_ENTRY operands resolved(const queue& q, operands all) {
    resolver known;
    for (operand& part : all)
        known.resolve(part, q);
    return all;
}

} // namespace ndsafe::detail
