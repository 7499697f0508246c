#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/hash_chains.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/runtime/launch/device_kernel.hpp>
#include <ndsafe/runtime/launch/launch_checks.hpp>
#include <ndsafe/runtime/launch/recent_launches.hpp>
#include <ndsafe/runtime/queue/submission.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <list>
#include <memory>
#include <string>

namespace ndsafe::detail {

/// All that a kernel's text depends on, of one operand, but for the value of a constant.
struct operand_structure {
    const void* identity; // of a function's definition, or else of the type
    std::uint64_t traits;

    explicit operand_structure(const operand& part)
        : identity{part.code ? static_cast<const void*>(part.code.get()) : part.of},
          traits{static_cast<std::uint64_t>(part.kind)} {
        if (part.is_constant) traits += 4;
        if (!part.has_shape()) return;
        traits += std::uint64_t{part.variable} << 48U;
        const index_t of_view = 8 * part.rank + (part.is_slab ? 64 : 0) + (part.shape.extent.empty() ? 128 : 0);
        const index_t step = repeats_along_x(part) ? -2 : fixed_stride(part); // which is never -2
        traits += static_cast<std::uint64_t>(of_view + 256 * step);
    }

    bool operator==(const operand_structure&) const = default;
};

/// Whether two values of one type have the same bits, apart from any padding.
inline bool have_same_bits(const type& of, const char* a, const char* b) {
    if (std::memcmp(a, b, to_size(of.has_axes() ? of.count * type_of<index_t>.size : of.size)) == 0) return true;
    if (of.is_scalar() || of.has_axes()) return false;
    for (int k = 0; k < of.count; ++k) {
        const bool is_member = of.kind == type_kind::structure;
        const index_t offset = is_member ? of.fields[k].offset : k * of.element->size;
        if (!have_same_bits(is_member ? *of.fields[k].of : *of.element, a + offset, b + offset)) return false;
    }
    return true;
}

/// The kernels that one queue has made from operands of one structure.
class kernel_family {
public:
    NDSAFE_DETAIL_COLD kernel_family(const codegen::schedule& made_by, const codegen::target& device,
                                     const launch_shape& shape, const operands& all)
        : plan{made_by}, lowered{made_by.lower(all, shape, device)}, device_{device}, group_{shape.range.group} {
        for (const operand& part : all)
            parts_.push_back({operand_structure{part}, part.code, part.is_constant ? part.bytes : ""});
    }

    const codegen::schedule& plan;
    const ir::program lowered;
    recent_launches recent;
    std::shared_ptr<void> races; // the `race_guard` of a user's kernel
    kernel_family* next = nullptr;

    bool serves(const codegen::schedule& wanted, const launch_shape& shape, const operands& all) const {
        if (&wanted != &plan || all.size() != parts_.size() || (plan.depends_on_group && shape.range.group != group_))
            return false;
        for (std::size_t k = 0; k < all.size(); ++k) {
            if (operand_structure{all[k]} != parts_[k].structure) return false;
            if (all[k].is_constant && !have_same_bits(*all[k].of, all[k].bytes.data(), parts_[k].constant.data()))
                return false;
        }
        return true;
    }

    const codegen::target& device() const { return device_; }

    const std::list<device_kernel>& variants() const { return variants_; }

    device_kernel& variant_for(const operands& all, const codegen::variant& form) {
        for (auto known = variants_.begin(); known != variants_.end(); ++known) {
            if (known->form != form) continue;
            variants_.splice(variants_.begin(), variants_, known);
            return *known;
        }
        return variants_.emplace_front(form, form.write(lowered, all, device_));
    }

    /// The family that takes over from this one where its assumptions fail. It has the checks that the first such
    /// launch `doubted`, and hands on to another if a later one doubts more.
    NDSAFE_DETAIL_COLD kernel_family& fallback(ir::site_set doubted, const launch_shape& shape, const operands& all) {
        codegen::target wary = device_;
        wary.doubted |= doubted;
        if (!fallback_) fallback_ = std::make_unique<kernel_family>(plan, wary, shape, all);
        return *fallback_;
    }

private:
    struct known_part {
        operand_structure structure;
        std::shared_ptr<const definition> pinned; // so that no other definition takes its address
        std::string constant;
    };

    codegen::target device_;
    shape_t group_;
    lean_vector<known_part> parts_;
    std::list<device_kernel> variants_; // the last used first
    std::unique_ptr<kernel_family> fallback_;
};

/// Finds a launch's kernel without looking at any text. Below it, the context shares programs by their source.
class kernel_cache {
public:
    explicit kernel_cache(const queue& q, const device_features& features)
        : device_{q.limits().is_cpu, q.limits().fp64, features.max_parameter_bytes, features.compute_capability,
                  features.quirks} {}

    static kernel_cache& of(const submission& work, const queue& q) {
        return cache_in<kernel_cache>(q.state().kernel_cache, work, q, work.features());
    }

    kernel_family& family_for(const codegen::schedule& plan, const launch_shape& shape, const operands& all) {
        std::uint64_t hash = 0;
        for (const operand& part : all)
            hash = mix(hash, operand_structure{part}.identity);
        const auto serves = [&](const kernel_family& family) { return family.serves(plan, shape, all); };
        if (kernel_family* const known = families_.find(hash, serves)) return *known;

        if (families_.size() >= capacity) families_.clear();
        return families_.add(hash, new kernel_family{plan, device_, shape, all});
    }

    /// Calls `visit` with each variant that has been generated, and its traits.
    template <class Visit>
    void for_each_variant(Visit visit) const {
        families_.for_each([&](const kernel_family& family) {
            for (const device_kernel& kernel : family.variants())
                visit(kernel, kernel.form.describe());
        });
    }

private:
    static constexpr std::size_t capacity = 1024; // only run-time text can make kernels without end

    codegen::target device_;
    hash_chains<kernel_family> families_;
};

} // namespace ndsafe::detail
