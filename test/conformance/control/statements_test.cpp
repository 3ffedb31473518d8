#include <functional>

#include "statements.cubex.hpp"
#include "support/sequences.hpp"

namespace {

std::string differs(decltype(statements::if_value)& launch, const std::function<int(int)>& twin) {
    const auto inputs = test::counting<int>(70, -20);
    auto outputs = test::filled(inputs.size(), -777);
    launch(test::stream(), test::upload(inputs), outputs);
    return test::difference(outputs, test::tabulate<int>(inputs.size(), [&](auto i) { return twin(inputs[i]); }));
}

#define CHECK_TWIN(name, ...) test::check_same(#name, differs(statements::name, __VA_ARGS__))

int nested(int x) {
    unsigned t = 0;
    for (int i = -1; i < 4; ++i) {
        if (i == x % 5) continue;
        for (int j = -1; j < 4; ++j) {
            if (j == i) continue;
            if (i * j > x) break;
            t = t * 3 + static_cast<unsigned>(j);
        }
        if (i * 7 == x) break;
        if (i == 2 && x == 11) return static_cast<int>(t - 1);
        t += 5;
    }
    return static_cast<int>(t);
}

}  // namespace

TEST_CASE("if_ is a statement and a value") {
    CHECK_TWIN(if_statement, [](int x) { return (x > 0 ? 1 : 0) + (x % 2 == 0 ? 10 : x < -5 ? 100 : 1000); });
    CHECK_TWIN(if_value, [](int x) { return (x < 0 ? -x : x > 9 ? 9 : x * x) + 1; });
}

TEST_CASE("switch_ reads its selector once, and does not fall through") {
    CHECK_TWIN(switch_statement, [](int x) { return x == -3 ? 2 : x == 0 || x == 4 || x == 7 ? 30 : -1; });
    CHECK_TWIN(switch_value, [](int x) { return x % 4 == 0 ? x : x % 4 == 1 || x % 4 == -1 ? 50 : x * 3; });
}

TEST_CASE("a jump in a switch_ belongs to the loop around it") {
    CHECK_TWIN(break_in_switch, [](int x) {
        int t = 0;
        for (int i = 0; i < std::min(x, 7); ++i) t += i == 2 ? 0 : i + 100;
        return t;
    });
}

TEST_CASE("while_ and loop run until they are left") {
    CHECK_TWIN(collatz, [](int n) {
        int t = 0;
        for (; n > 1; ++t) n = n % 2 == 0 ? n / 2 : n * 3 + 1;
        return t;
    });
    CHECK_TWIN(endless, [](int x) { return std::max(x, 0) / 3 * 3 + 3; });
}

TEST_CASE("break_, continue_ and return_ mean the same in for_ and unroll") {
    CHECK_TWIN(for_in_for, nested);
    CHECK_TWIN(for_in_unroll, nested);
    CHECK_TWIN(unroll_in_for, nested);
    CHECK_TWIN(unroll_in_unroll, nested);
}

TEST_CASE("an unrolled index is a constant") {
    CHECK_TWIN(triangle, [](int x) { return 4 * x + 14; });
    CHECK_TWIN(comptime_loop, [](int x) { return (x + 2) * x + 3; });
}

TEST_CASE("the bounds of a range are evaluated once") {
    CHECK_TWIN(bounds_once, [](int x) { return std::max(x, 0); });
}

TEST_CASE("return_ leaves its own fn, and no more") {
    CHECK_TWIN(early_return, [](int x) { return std::max(x, 0) + 1; });
    CHECK_TWIN(first_factor, [](int x) {
        for (int a = 2; a < x; ++a) {
            if (x % a == 0) return a;
        }
        return -1;
    });
    CHECK_TWIN(only_returns, [](int x) { return std::max(x, 20) / 4 * 4 + 4; });
    CHECK_TWIN(every_case_returns, [](int x) { return x == 1 ? 1 : std::max(-x, 0); });
    CHECK_TWIN(return_in_caller_loop, [](int x) { return x < 0 ? 0 : (x / 2) * (x / 2) + 100 * x; });
}

TEST_CASE("ref names a place, while let and an argument take a value") {
    CHECK_TWIN(references, [](int x) { return 200 * x + 21; });
    CHECK_TWIN(snapshots, [](int x) { return 103 * x + 1; });
}

TEST_CASE("a fn may be an argument, and may capture names") {
    CHECK_TWIN(higher_order, [](int x) {
        int v = x;
        for (int turn = 0; turn < 4; ++turn) v = std::max(v - 3, 0) + x;
        return v;
    });
}

TEST_CASE("operands are evaluated from left to right, and a place once") {
    CHECK_TWIN(operand_order, [](int x) { return 123456 + x - x * x + std::abs(x); });
    CHECK_TWIN(read_before_write, [](int x) { return 13 * x + 1; });
    CHECK_TWIN(place_once, [](int x) { return 1234 + 2 * x; });
}

TEST_CASE("&& and || stop at the operand that decides") {
    CHECK_TWIN(short_circuit, [](int x) { return x > 0 ? (x % 2 == 0 ? -12 : 123) : x < -4 ? -13 : 13; });
}

TEST_CASE("terminate_ ends a unit from any depth, as return_ does outside a fn") {
    CHECK_TWIN(leaving, [](int x) {
        if (x < -10) return 1;
        if (x >= -2 && x <= 2) return x + 3;
        return x >= 9 && x <= 11 ? 6 + 10 * (x - 9) : 136;
    });
}
