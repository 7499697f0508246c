#pragma once

#include <ndsafe/codegen/axes.hpp>
#include <ndsafe/codegen/emitter.hpp>
#include <ndsafe/codegen/schedule.hpp>
#include <ndsafe/core/cold.hpp>

#include <string>

NDSAFE_DETAIL_COLD_BEGIN
namespace ndsafe::detail::codegen {

/// What the GPU and CPU forms of an item kernel have in common.
class item_writer {
public:
    item_writer(const operands& all, const target& device, const survey& known, const variant& form)
        : kernel_{all, device}, known_{known}, form_{form} {
        adopt(kernel_, form);
        if (form.channels > 1) kernel_.packed_row = form.channels;
        arguments_ = emit_.bind_kernel();
    }

protected:
    void run_item(const value& item) {
        arguments_[0] = item;
        emit_.call(emit_.operand_value(0), arguments_);
    }

    std::string item_body() {
        return kernel_.capture([&] { run_item(current_item(kernel_, form_)); });
    }

    builder kernel_;
    emitter emit_{kernel_};
    const survey& known_;
    const variant& form_;
    values arguments_;
};

} // namespace ndsafe::detail::codegen
NDSAFE_DETAIL_COLD_END
