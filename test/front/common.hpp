// Asking about the types of expressions, and of mistakes.
#pragma once
#include <catch2/catch_test_macros.hpp>
#include <cubex/lang.hpp>
#include <type_traits>

namespace front_test {

using namespace cubex::lang;
using cubex::detail::Fault;

template <class A, class B> constexpr bool same_type(const A&, const B&) { return std::is_same_v<A, B>; }

template <class T> inline constexpr Scalar<"value", T> value{};

// A Refusal speaks only once it is defined, so its name may be looked at.
template <class Result> inline constexpr Fault fault_of = Fault::none;
template <Fault fault, class... Shown>
inline constexpr Fault fault_of<cubex::detail::front::Refusal<fault, Shown...>> = fault;

}  // namespace front_test

#define GIVES(expression, ...) STATIC_REQUIRE(std::is_same_v<element_t<decltype(expression)>, __VA_ARGS__>)
#define REFUSED(expression, fault) STATIC_REQUIRE(fault_of<decltype(expression)> == Fault::fault)
