#pragma once

#include <ndsafe/codegen/schedule.hpp>
#include <ndsafe/runtime/device_kernel.hpp>
#include <ndsafe/runtime/launch_checks.hpp>
#include <ndsafe/runtime/submission.hpp>

#include <cstddef>
#include <list>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace ndsafe::detail {

/// The kernels that one queue has made from operands of one structure.
struct kernel_family {
    const codegen::schedule* plan;
    codegen::target device;
    codegen::generated_kernel surveyed;
    std::vector<std::shared_ptr<const definition>> pinned; // so that no other definition takes an address in the key
    std::list<device_kernel> variants{};

    device_kernel& variant_for(const operands& all, const codegen::variant& form) {
        for (device_kernel& known : variants)
            if (known.form == form) return known;
        return variants.emplace_back(form, plan->generate(all, device, surveyed.found, form));
    }
};

/// Finds a launch's kernel without looking at any text. Below it, the context shares programs by their source.
class kernel_cache {
public:
    explicit kernel_cache(const queue& q, const device_features& features)
        : device_{q.limits().is_cpu, q.limits().fp64, features.nvidia, features.intel, features.max_parameter_bytes} {}

    static kernel_cache& of(const submission& work, const queue& q) {
        return cache_in<kernel_cache>(q.state().kernel_cache, work, q, work.features());
    }

    kernel_family& family_for(const codegen::schedule& plan, const launch_shape& shape, const operands& all) {
        make_key(plan, shape, all);
        if (const auto known = families_.find(key_); known != families_.end()) return known->second;

        if (families_.size() >= capacity) families_.clear();
        kernel_family fresh{&plan, device_, survey_kernel(plan, shape, all, device_), {}};
        for (const operand& part : all)
            if (part.code) fresh.pinned.push_back(part.code);
        return families_.emplace(key_, std::move(fresh)).first->second;
    }

private:
    static constexpr std::size_t capacity = 1024; // only run-time text can make kernels without end

    template <class Word>
    void add_to_key(const Word& word) {
        key_.append(reinterpret_cast<const char*>(&word), sizeof(Word)); // NOLINT(bugprone-sizeof-expression)
    }

    void make_key(const codegen::schedule& plan, const launch_shape& shape, const operands& all) {
        key_.clear();
        add_to_key(&plan);
        if (plan.depends_on_group) add_to_key(shape.range.group);
        for (const operand& part : all) {
            add_to_key(part.code ? static_cast<const void*>(part.code.get()) : part.of);
            key_ += static_cast<char>(static_cast<int>(part.kind) + 4 * part.rank + (part.is_slab ? 16 : 0) +
                                      (part.shape.extent.empty() ? 32 : 0));
            key_ += static_cast<char>(fixed_stride(part));
        }
    }

    codegen::target device_;
    std::string key_;
    std::unordered_map<std::string, kernel_family> families_;
};

} // namespace ndsafe::detail
