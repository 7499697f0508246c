#pragma once

#include "leading_module.hpp"

#include <support/kernel_text.hpp>

#include <ndsafe/ir/operand.hpp>
#include <ndsafe/ir/verifier.hpp>
#include <ndsafe/kernels/group/schedule.hpp>
#include <ndsafe/kernels/map/schedule.hpp>
#include <ndsafe/language/definition.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace fuzz {

namespace detail = ndsafe::detail;

/// An input is a kernel, or the text of the module `m`, an `@` and a kernel.
struct input_parts {
    std::string_view module;
    std::string_view kernel;
};

inline input_parts parts_of(std::string_view input) {
    const std::size_t divide = input.find('@');
    if (divide == std::string_view::npos) return {"", input};
    return {input.substr(0, divide), input.substr(divide + 1)};
}

/// A kernel that starts with `i` or `g` is the body of an item or a group kernel. Any other is a whole lambda.
inline support::kernel_text text_of(std::string_view input) {
    if (input.starts_with('i')) return support::item_kernel(input.substr(1));
    if (input.starts_with('g')) return support::group_kernel(input.substr(1));
    using whole = void(ndsafe::item<2>, ndsafe::inout<ndsafe::float4, 2>, std::array<support::particle, 2>);
    return support::function_text<whole>(input);
}

inline detail::operand function_operand(const std::shared_ptr<const detail::definition>& code) {
    return {.kind = detail::operand_kind::function, .of = &code->signature(), .code = code};
}

inline detail::operand stand_in_for(const detail::type& of) {
    if (!of.is_accessor()) return {.of = &of, .bytes = std::string(static_cast<std::size_t>(of.size), '\1')};
    return {.kind = detail::operand_kind::view, .of = of.element, .rank = of.count};
}

/// The kernel, its captures and its arguments. No view has memory, which the code generator never looks at.
inline detail::operands operands_for(const std::shared_ptr<const detail::definition>& kernel) {
    static const auto twice = detail::define("[](float x) { return 2 * x; }", "twice", detail::type_of<float(float)>);
    static const auto bump = detail::define("[](int& k) { ++k; }", "bump", detail::type_of<void(int&)>);
    detail::operands all;
    detail::append_code(all, kernel->signature(), kernel, [&] {
        all.push_back(stand_in_for(*support::sample_captures[0].of));
        all.push_back(function_operand(twice));
        all.push_back(function_operand(bump));
    });
    for (int k = 1; k < kernel->signature().count; ++k)
        all.push_back(stand_in_for(*kernel->signature().fields[k].of));
    return all;
}

/// Throws `source_error` if the front end refuses the module or the kernel. The result points into the module.
inline std::shared_ptr<const detail::definition> defined(leading_module& module, std::string_view input) {
    module.check();
    const support::kernel_text kernel = text_of(input);
    return std::make_shared<const detail::definition>(kernel.text, "the input", *kernel.signature,
                                                      support::sample_captures, std::span<const detail::named_type>{},
                                                      module.modules());
}

/// Null if the front end refuses the module or the kernel.
inline std::shared_ptr<const detail::definition> accepted(leading_module& module, std::string_view input) try {
    return defined(module, input);
} catch (const ndsafe::source_error&) {
    return nullptr;
}

/// The OpenCL C for a CPU and for a GPU, or nothing if the input is refused or is past a stated limit.
/// Any exception is a fault: what the front end accepts, the code generator must be able to write.
inline std::vector<std::string> translate(std::string_view input) {
    namespace codegen = detail::codegen;
    const input_parts parts = parts_of(input);
    leading_module module{parts.module};
    const auto kernel = accepted(module, parts.kernel);
    if (kernel == nullptr) return {};
    const detail::operands all = operands_for(kernel);
    const bool has_groups = parts.kernel.starts_with('g');
    const codegen::schedule& plan = has_groups ? codegen::group_schedule : codegen::item_schedule;
    const detail::launch_shape shape{{2, detail::shape_t::sizes(8, 8), detail::shape_t::sizes(4, 2)}};
    const auto source_for = [&](const codegen::target& device) {
        const detail::ir::program lowered = plan.lower(all, shape, device);
        detail::ir::proof terms;
        const detail::ir::body& code = lowered.bodies[0];
        for (const detail::ir::body& each :
             {code, specialise(code, {.is_interior = !has_groups, .runs_in_concert = true}, terms)})
            if (const std::string complaint = complaint_about(each); !complaint.empty())
                throw std::logic_error{complaint + " in\n" + printed(each)};
        return plan.plainest(shape, device).write(lowered, all, device).source;
    };
    try {
        return {source_for({.is_cpu = true}), source_for({.is_cpu = false})};
    } catch (const ndsafe::limit_error&) {
        return {};
    }
}

} // namespace fuzz
