#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/kernels/parts/axes.hpp>
#include <ndsafe/kernels/schedule.hpp>
#include <ndsafe/opencl/finish_kernel.hpp>
#include <ndsafe/opencl/printer.hpp>

#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// What the writers of all forms of an item kernel have in common.
class item_writer {
protected:
    item_writer(const ir::program& lowered, const operands& all, const target& device, const addressing& how)
        : kernel_{lowered, all, device, how} {}

    /// What the item at `nd_x`, `nd_y` and `nd_z` does. Once the interior's copy has been asked for, the kernel knows
    /// whether it has an edge.
    std::string item_body(bool is_interior) {
        ir::body& copy = copies_[is_interior ? 1 : 0];
        if (copy.size() == 0) copy = kernel_.specialise(0, is_interior);
        return body_printer{kernel_, copy}.print_body().lines;
    }

    kernel_text kernel_;
    const survey& found_ = kernel_.found;

private:
    ir::body copies_[2];
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
