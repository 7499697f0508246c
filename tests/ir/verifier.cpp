#include <ndsafe/ir/verifier.hpp>

#include <support/lowered.hpp>

#include <doctest/doctest.h>

#include <string>

namespace verifier_tests {

namespace ir = ndsafe::detail::ir;
using support::lowered_kernel;

/// The complaint about a kernel once its first instruction of this kind has been changed.
template <class Change>
std::string complaint_after(ir::opcode wanted, Change change) {
    ir::body code = lowered_kernel{"if (n > 0) to[i] = from[i] + n; to[i] += 1;"}.code;
    for (const ir::id which : ir::everything_in(code, code.root))
        if (code[which].code == wanted) return change(code, code[which]), ir::complaint_about(code);
    return "there is no such instruction";
}

TEST_CASE("the verifier names the rule that a body breaks") {
    using enum ir::opcode;
    CHECK(complaint_after(store, [](ir::body&, ir::instruction&) {}) == "");
    CHECK(complaint_after(branch, [](ir::body& code, ir::instruction& step) {
              code[code.root.steps.back()].operands[0] = code[step.regions[0].steps.back()].operands[0];
          }) == "store: an operand is not in scope");
    CHECK(complaint_after(load, [](ir::body&, ir::instruction& step) { step.of = &ndsafe::detail::type_of<float>; }) ==
          "load: the types differ");
    CHECK(complaint_after(store, [](ir::body& code, ir::instruction& step) {
              code[step.operands[0]].set(ir::mark::read_only);
          }) == "store: it cannot write there");
    CHECK(complaint_after(store, [](ir::body&, ir::instruction& step) { step = {break_out}; }) ==
          "break: there is nothing to leave");
    CHECK(complaint_after(store, [](ir::body&, ir::instruction& step) { step = {barrier}; }) ==
          "barrier: only a whole group can do it");
}

} // namespace verifier_tests
