// The main of every suite. It prints a verdict for each test case, which tally.py counts.
#include <algorithm>
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_case_info.hpp>
#include <catch2/interfaces/catch_interfaces_registry_hub.hpp>
#include <catch2/interfaces/catch_interfaces_testcase.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "support/excuse.hpp"

namespace {

constexpr int meson_skip_status = 77;
bool all_skipped = false;

std::vector<std::string (*)()>& excuses() {
    static std::vector<std::string (*)()> all;
    return all;
}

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

test::Excuse::Excuse(std::string (*reason)()) { excuses().push_back(reason); }

int main(int argc, char** argv) {
    // The build may leave a suite out on a device. That comes first, since another excuse may load a driver.
    excuses().insert(excuses().begin(), []() -> std::string {
        const char* const reason = std::getenv("CUBEX_TEST_SKIP");
        return reason != nullptr ? reason : "";
    });
    for (const auto excuse : excuses()) {
        const std::string reason = excuse();
        if (reason.empty()) continue;
        for (const Catch::TestCaseHandle& each : Catch::getRegistryHub().getTestCaseRegistry().getAllTests()) {
            const Catch::TestCaseInfo& info = each.getTestCaseInfo();
            if (!info.isHidden()) std::cout << "SKIP: " << info.name << " # " << reason << '\n';
        }
        return meson_skip_status;
    }
    const int status = Catch::Session().run(argc, argv);
    return all_skipped ? meson_skip_status : status;
}
