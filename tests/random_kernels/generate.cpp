// Writes a test file of random kernels and overload sets. NDSAFE_TEST_SEED picks them and NDSAFE_TEST_SCALE multiplies
// their number.
// Usage: generate file.cpp

#include "kernels.hpp"
#include "overload_sets.hpp"

#include <cstdint>
#include <fstream>
#include <string>

namespace random_kernels {
namespace {

std::string test_case(const std::string& name, const std::string& body) {
    return text("\nTEST_CASE(\"", name, " of seed ", support::seed(), "\") {\n", body, "}\n");
}

std::string plain_test(kernel_writer& writer, std::int64_t k) {
    writer.forget_module();
    const std::string kernel = k % 4 == 3 ? writer.group_kernel() : writer.item_kernel(k % 4 == 1 ? 2 : 8);
    return test_case(text("kernel ", k), text("random_kernels::compare(NDSAFE_LAMBDA([]", kernel, "));\n"));
}

/// The kernel is a closure, whose captures are compiled in or are arguments.
std::string module_test(kernel_writer& writer, std::int64_t k) {
    const std::string module = writer.module();
    const std::string head = writer.filled("static constexpr int gain = $k;\n"
                                           "constexpr std::array<int, 3> weights{$k, -$k, $k};\n",
                                           0);
    const char* const made = writer.random.one_of({"constexpr", "const"});
    const std::string kernel = k % 3 == 1 ? writer.group_kernel() : writer.item_kernel(8);
    return text("\n", module,
                test_case(text("kernel ", k, " with a module"),
                          text(head, made, " auto kernel = NDSAFE_CLOSURE((constexpr gain, weights), ", kernel,
                               ");\nrandom_kernels::compare(kernel);\n")));
}

std::string overload_test(overload_writer& writer, std::int64_t k) {
    const std::string space = text("overloads", k);
    return text("\nnamespace ", space, " {\n", writer.overload_sets(), "}\n",
                test_case(text("overload sets ", k), text("random_kernels::compare_calls(", space, "::module_text, ",
                                                          space, "::variables, ", space, "::calls<int>);\n")));
}

} // namespace
} // namespace random_kernels

int main(int count, char** arguments) {
    if (count != 2) return 2;
    std::ofstream file{arguments[1]};
    file << "#include <random_kernels/compare.hpp>\n#include <random_kernels/compare_calls.hpp>\n\n"
            "namespace nd = ndsafe;\n";
    random_kernels::kernel_writer kernels;
    for (std::int64_t k = 0; k < support::cases(8); ++k)
        file << random_kernels::plain_test(kernels, k);
    for (std::int64_t k = 0; k < support::cases(2); ++k)
        file << random_kernels::module_test(kernels, k);
    random_kernels::overload_writer overloads;
    for (std::int64_t k = 0; k < support::cases(2); ++k)
        file << random_kernels::overload_test(overloads, k);
    file.close();
    return file ? 0 : 1;
}
