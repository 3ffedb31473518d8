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
bool any_failed = false;
bool any_passed = false;
bool any_skipped = false;
bool (*is_pardoned)(const std::string&) = nullptr;

std::vector<std::string (*)()>& excuses() {
    static std::vector<std::string (*)()> all;
    return all;
}

class Verdicts : public Catch::EventListenerBase {
public:
    using EventListenerBase::EventListenerBase;

    void testCaseStarting(const Catch::TestCaseInfo& /*info*/) override { pardons_ = 0; }

    void assertionEnded(const Catch::AssertionStats& stats) override {
        const Catch::ResultWas::OfType kind = stats.assertionResult.getResultType();
        if (kind != Catch::ResultWas::ExplicitSkip && kind != Catch::ResultWas::ThrewException) return;
        const std::string message(stats.assertionResult.getMessage());
        if (kind == Catch::ResultWas::ThrewException) {
            if (is_pardoned == nullptr || !is_pardoned(message)) return;
            ++pardons_;
        }
        // Without the kernel's name, so that the skips of one cause are counted together.
        reason_ = kind == Catch::ResultWas::ExplicitSkip ? message : message.substr(message.rfind("it needs"));
        std::ranges::replace(reason_, '\n', ' ');
    }

    void testCaseEnded(const Catch::TestCaseStats& stats) override {
        const Catch::Counts& outcome = stats.totals.testCases;
        const std::string& name = stats.testInfo->name;
        if (outcome.failed != 0 && (pardons_ == 0 || stats.totals.assertions.failed > pardons_)) {
            any_failed = true;
            std::cout << "FAIL: " << name;
        } else if (outcome.failed + outcome.skipped != 0) {
            any_skipped = true;
            std::cout << "SKIP: " << name << " # " << reason_;
        } else {
            any_passed = true;
            std::cout << "PASS: " << name;
        }
        // A later case may crash.
        std::cout << '\n' << std::flush;
    }

private:
    std::string reason_;
    std::uint64_t pardons_ = 0;
};

}  // namespace

CATCH_REGISTER_LISTENER(Verdicts)

test::Excuse::Excuse(std::string (*reason)()) { excuses().push_back(reason); }

test::Pardon::Pardon(bool (*accepts)(const std::string&)) { is_pardoned = accepts; }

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
    if (any_failed || !any_skipped) return status;
    return any_passed ? 0 : meson_skip_status;
}
