#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/ir/passes/forwarding.hpp>
#include <ndsafe/ir/passes/lower.hpp>
#include <ndsafe/ir/passes/repeats.hpp>
#include <ndsafe/ir/passes/survey.hpp>
#include <ndsafe/ir/program.hpp>
#include <ndsafe/kernels/launch_shape.hpp>
#include <ndsafe/opencl/kernel_text.hpp>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// The program of the item kernel or group kernel at position 0.
inline ir::program lower_kernel(const operands& all, const launch_shape& shape, const target& device) {
    ir::program kernel{all[0].code->where(), {}, {}};
    ir::body code = ir::lower(all, shape.range.group, device.has_doubles);
    ir::add_body(kernel, ir::forward_elements(ir::share_repeats(std::move(code), all), all),
                 kernel_text::purpose_on(device), all);
    return kernel;
}

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
