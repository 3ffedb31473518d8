// The main of every suite. It prints a verdict for each test case, which tally.py counts.
#include <algorithm>
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_case_info.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#include <iostream>
#include <string>

namespace {

constexpr int meson_skip_status = 77;
bool all_skipped = false;

class Verdicts : public Catch::EventListenerBase {
public:
    using EventListenerBase::EventListenerBase;

    void assertionEnded(const Catch::AssertionStats& stats) override {
        if (stats.assertionResult.getResultType() != Catch::ResultWas::ExplicitSkip) return;
        reason_ = std::string(stats.assertionResult.getMessage());
        std::ranges::replace(reason_, '\n', ' ');
    }

    void testCaseEnded(const Catch::TestCaseStats& stats) override {
        const Catch::Counts& outcome = stats.totals.testCases;
        const std::string& name = stats.testInfo->name;
        if (outcome.failed != 0) {
            std::cout << "FAIL: " << name;
        } else if (outcome.skipped != 0) {
            std::cout << "SKIP: " << name << " # " << reason_;
        } else {
            std::cout << "PASS: " << name;
        }
        // A later case may crash.
        std::cout << '\n' << std::flush;
    }

    void testRunEnded(const Catch::TestRunStats& stats) override {
        const Catch::Counts& cases = stats.totals.testCases;
        all_skipped = cases.skipped != 0 && cases.skipped == cases.total();
    }

private:
    std::string reason_;
};

}  // namespace

CATCH_REGISTER_LISTENER(Verdicts)

int main(int argc, char** argv) {
    const int status = Catch::Session().run(argc, argv);
    return all_skipped ? meson_skip_status : status;
}
