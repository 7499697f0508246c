#include <ndsafe/core/lean_vector.hpp>

#include <doctest/doctest.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

namespace lean_vector_tests {

using ndsafe::detail::lean_vector;
using words = lean_vector<std::string>;

std::string joined(const words& all) {
    std::string result;
    for (const std::string& word : all)
        result += word + ' ';
    return result;
}

TEST_CASE("a lean vector keeps its order through each change") {
    words all{"b", "e"};
    const words middle{"c", "d"};
    all.insert(all.begin() + 1, middle.begin(), middle.end());
    all.insert(all.begin(), "a");
    all.insert(all.end(), "f");
    CHECK(joined(all) == "a b c d e f ");
    all.erase_if([](const std::string& word) { return word == "a" || word == "d"; });
    CHECK(joined(all) == "b c e f ");
    all.resize(1);
    all.resize(2);
    all.resize(3, "x");
    CHECK(joined(all) == "b  x ");
    all.assign(2, all.back());
    CHECK(joined(all) == "x x ");
}

TEST_CASE("a lean vector can be given its own item while it grows") {
    const std::string long_word(100, 'w');
    words all{long_word};
    for (int k = 0; k < 20; ++k)
        all.push_back(all.front());
    all.resize(200, all.back());
    CHECK(all.back() == long_word);
}

TEST_CASE("copies of a lean vector are independent, and every item is destroyed") {
    const auto item = std::make_shared<int>();
    {
        lean_vector<std::shared_ptr<int>> first(3, item), second = first;
        first.pop_back();
        CHECK(second.size() == 3);
        CHECK(item.use_count() == 6);
        second = std::move(first);
        CHECK(item.use_count() == 3);
    }
    CHECK(item.use_count() == 1);
}

TEST_CASE("a copy that throws leaves no item behind") {
    struct fragile {
        std::shared_ptr<int> held;
        explicit fragile(std::shared_ptr<int> item) : held{std::move(item)} {}
        fragile(fragile&&) noexcept = default;
        fragile(const fragile& other) : held{other.held} {
            if (held.use_count() > 5) throw std::runtime_error{"too many"};
        }
    };
    const auto item = std::make_shared<int>();
    lean_vector<fragile> all;
    for (int k = 0; k < 3; ++k)
        all.push_back(fragile{item});
    CHECK_THROWS_AS(lean_vector<fragile>{all}, std::runtime_error);
    CHECK(item.use_count() == 4);
}

} // namespace lean_vector_tests
