// Matches a cubex::Error by its code and its wording.
#pragma once
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers.hpp>
#include <cubex/runtime.hpp>

namespace test {

class Refusal final : public Catch::Matchers::MatcherBase<cubex::Error> {
public:
    Refusal(cubex::ErrorCode code, std::string words) : code_(code), words_(std::move(words)) {}

    bool match(const cubex::Error& error) const override {
        return error.code() == code_ && std::string_view(error.what()).find(words_) != std::string_view::npos;
    }
    std::string describe() const override {
        return "has code " + std::to_string(static_cast<int>(code_)) + " and says \"" + words_ + '"';
    }

private:
    cubex::ErrorCode code_;
    std::string words_;
};

}  // namespace test

#define CHECK_REFUSED(expression, code, words) \
    CHECK_THROWS_MATCHES(expression, cubex::Error, test::Refusal(cubex::ErrorCode::code, words))
