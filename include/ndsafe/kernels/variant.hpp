#pragma once

#include <ndsafe/core/cold.hpp>
#include <ndsafe/core/lean_vector.hpp>
#include <ndsafe/ir/operand.hpp>
#include <ndsafe/ir/program.hpp>
#include <ndsafe/opencl/generated_kernel.hpp>
#include <ndsafe/opencl/target.hpp>

#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <type_traits>

// A *form* is a plain struct of all that distinguishes the kernels of one kind that are made from the same operands. It
// has `==`, and two functions beside it:
//
//     generated_kernel write_kernel(const Form&, const ir::program&, const operands&, const target&);
//     traits traits_of(const Form&);

namespace ndsafe::detail::codegen {

/// One thing that a form may have. The differential test fails unless it has run a kernel with each of them.
struct trait {
    const char* name;
    bool holds;
};

/// Every trait that a kind of form can have, and whether one form has it.
using traits = lean_vector<trait>;

/// Any form, so that kernels can be cached and launched by code that knows none of their kinds.
class variant {
public:
    variant() = default;

    template <class Form>
    explicit variant(const Form& form) : kind_{&functions_of<Form>::table} {
        static_assert(std::is_trivially_copyable_v<Form> && sizeof(Form) <= capacity, "a form is small and plain");
        std::memcpy(bytes_, &form, sizeof(Form));
    }

    generated_kernel write(const ir::program& lowered, const operands& all, const target& device) const {
        return kind_->write(*this, lowered, all, device);
    }

    traits describe() const { return kind_->describe(*this); }

    bool operator==(const variant& other) const {
        return kind_ == other.kind_ && (kind_ == nullptr || kind_->is_same(*this, other));
    }

private:
    static constexpr std::size_t capacity = 256;

    struct kind {
        bool (*is_same)(const variant&, const variant&);
        generated_kernel (*write)(const variant&, const ir::program&, const operands&, const target&);
        traits (*describe)(const variant&);
    };

    template <class Form>
    Form as() const {
        Form form{};
        std::memcpy(static_cast<void*>(&form), bytes_, sizeof(Form));
        return form;
    }

    template <class Form>
    struct functions_of {
        static bool is_same(const variant& a, const variant& b) { return a.as<Form>() == b.as<Form>(); }
        static generated_kernel write(const variant& held, const ir::program& lowered, const operands& all,
                                      const target& device) {
            return write_kernel(held.as<Form>(), lowered, all, device);
        }
        static traits describe(const variant& held) { return traits_of(held.as<Form>()); }

        static constexpr kind table{is_same, write, describe};
    };

    const kind* kind_ = nullptr;
    unsigned char bytes_[capacity]{};
};

NDSAFE_DETAIL_COLD inline traits traits_of_each(std::initializer_list<variant> forms) {
    traits all;
    for (const variant& form : forms)
        for (const trait& each : form.describe())
            all.push_back(each);
    return all;
}

/// The traits of all these kinds of form.
template <class... Forms>
traits traits_of_all() {
    return traits_of_each({variant{Forms{}}...});
}

} // namespace ndsafe::detail::codegen
