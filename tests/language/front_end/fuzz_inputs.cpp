#include <fuzz/translate.hpp>
#include <support/device.hpp>

#include <boost/compute/program.hpp>
#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace fuzz_inputs_tests {

template <class Check>
void for_each_input(const std::string& folder, Check check) {
    for (const auto& entry : std::filesystem::directory_iterator{NDSAFE_TESTS_DIRECTORY "/fuzz/" + folder}) {
        INFO(entry.path().filename().string());
        std::ifstream file{entry.path(), std::ios::binary};
        check(std::string{std::istreambuf_iterator<char>{file}, {}});
    }
}

TEST_CASE("the fuzzer's seeds are valid, so that it starts from deep inside") {
    for_each_input("seeds", [](const std::string& input) { CHECK(fuzz::translate(input).size() == 2); });
}

TEST_CASE("each input that the fuzzer has found is refused, or becomes a kernel that builds") {
    const boost::compute::context context = support::queue().native().get_context();
    for_each_input("findings", [&](const std::string& input) {
        for (const std::string& source : fuzz::translate(input))
            CHECK_NOTHROW(boost::compute::program::build_with_source(source, context, "-cl-std=CL1.2 -w"));
    });
}

} // namespace fuzz_inputs_tests
