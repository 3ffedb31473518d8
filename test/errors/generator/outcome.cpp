#include "errors/generator/outcome.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

namespace generator_errors {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring, Catch::Matchers::EndsWith, Catch::Matchers::StartsWith;

Outcome run(std::initializer_list<cubex::detail::Item> items, const std::vector<std::string>& options,
            const std::string& name) {
    std::string root = fs::temp_directory_path() / "cubex-errors-XXXXXX";
    REQUIRE(mkdtemp(root.data()) != nullptr);
    const fs::path folder = fs::path(root) / "outputs";
    const fs::path log = fs::path(root) / "stderr";
    fs::create_directory(folder);

    std::vector<std::string> words{"generator", "--cache", fs::path(root) / "cache"};
    for (const char* ending : {".cubex.hpp", ".cubex.cpp", ".cubex.o"}) words.push_back(folder / (name + ending));
    words.insert(words.end(), options.begin(), options.end());
    std::vector<const char*> argv;
    argv.reserve(words.size());
    for (const std::string& word : words) argv.push_back(word.c_str());

    const int file = creat(log.c_str(), 0600);
    REQUIRE(file >= 0);
    const int saved = dup(STDERR_FILENO);
    dup2(file, STDERR_FILENO);
    Outcome outcome{cubex::detail::run_generator(static_cast<int>(argv.size()), argv.data(), items), {}, {}};
    dup2(saved, STDERR_FILENO);
    close(saved);
    close(file);

    std::ifstream said(log);
    outcome.message.assign(std::istreambuf_iterator<char>(said), {});
    for (const auto& entry : fs::directory_iterator(folder)) outcome.files.push_back(entry.path().filename());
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
