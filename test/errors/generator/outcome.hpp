// Runs the generator in an empty folder, and judges what it says and what it leaves there.
#pragma once
#include <catch2/catch_test_macros.hpp>
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>
#include <string>
#include <vector>

namespace generator_errors {

using namespace cubex::lang;

using X = In<"x", f32>;
using Y = Out<"y", f32>;
using N = Out<"n", u32>;

inline constexpr auto clear = kernel([](Y y) { return over(y.len(), [=](auto i) { return y[i] = 0_c; }); });

struct Outcome {
    int status;
    std::string message;
    std::vector<std::string> files;
};

Outcome run(std::initializer_list<cubex::detail::Item> items, const std::vector<std::string>& options = {},
            const std::string& name = "out");

// It was refused as the user's mistake, with one short message that has each of `texts`, and nothing was written.
void check_refused(const Outcome& outcome, std::initializer_list<std::string> texts);

// The same, where the message also names the kernel and ends with the statement.
void check_refused(const cubex::detail::Export& exported, const std::string& text, const std::string& statement);

}  // namespace generator_errors
