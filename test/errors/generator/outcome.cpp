#include "errors/generator/outcome.hpp"

#include <catch2/matchers/catch_matchers_string.hpp>
#include <filesystem>

#include "support/system.hpp"

namespace generator_errors {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring, Catch::Matchers::EndsWith, Catch::Matchers::StartsWith;

Outcome run(std::initializer_list<cubex::detail::Item> items, const std::vector<std::string>& options,
            const std::string& name) {
    const fs::path root = test::make_temporary_folder();
    const fs::path folder = root / "outputs";
    fs::create_directory(folder);

    std::vector<std::string> words{"generator", "--cache", test::text_of(root / "cache")};
    for (const char* ending : {".cubex.hpp", ".cubex.cpp", ".cubex.o"})
        words.push_back(test::text_of(folder) + '/' + name + ending);
    words.insert(words.end(), options.begin(), options.end());
    std::vector<const char*> argv;
    argv.reserve(words.size());
    for (const std::string& word : words) argv.push_back(word.c_str());

    Outcome outcome{0, {}, {}};
    outcome.message = test::captured(stderr, [&] {
        outcome.status = cubex::detail::run_generator(static_cast<int>(argv.size()), argv.data(), items);
    });
    for (const auto& entry : fs::directory_iterator(folder))
        outcome.files.push_back(test::text_of(entry.path().filename()));
    fs::remove_all(root);
    return outcome;
}

void check_refused(const Outcome& outcome, std::initializer_list<std::string> texts) {
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.message, StartsWith("cubex: "));
    for (const std::string& text : texts) CHECK_THAT(outcome.message, ContainsSubstring(text));
    CHECK(outcome.message.size() < 1000);
    CAPTURE(outcome.files);
    CHECK(outcome.files.empty());
}

void check_refused(const cubex::detail::Export& exported, const std::string& text, const std::string& statement) {
    const Outcome outcome = run({exported});
    check_refused(outcome, {std::string("in kernel ") + exported.name, text});
    CHECK_THAT(outcome.message, EndsWith("\n    " + statement + '\n'));
}

}  // namespace generator_errors
