#pragma once

#include <ndsafe/language/front_end/rule.hpp>
#include <ndsafe/language/front_end/tree.hpp>
#include <ndsafe/language/signature.hpp>

#include <span>

namespace ndsafe::detail::front_end {

class analysis {
public:
    constexpr analysis(std::string_view, const type&, std::span<const named_type>, std::span<const named_type>) {}
    constexpr const rejection& failure() const { return failure_; }
    constexpr const tree& parsed() const { return tree_; }

private:
    rejection failure_;
    tree tree_;
};

} // namespace ndsafe::detail::front_end
