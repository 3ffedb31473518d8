// The `main` of a kernel file.
#pragma once
#include <cubex/lang/exports.hpp>

namespace cubex {
namespace detail {

template <class... Items>
using ItemsFault = std::integral_constant<
    Fault,
    first_of({unless(std::is_constructible<Item, Items>::value,
                     std::is_same<front::Written<Items>, Poison>::value ? Fault::reported : Fault::not_exported)...})>;

}  // namespace detail

/// Takes `launcher(...)` and `host_type<...>` any number of times, writes the files that the command line names, and
/// returns the program's exit status. `--help` lists the options.
template <class... Items>
    requires(detail::ItemsFault<Items...>::value == detail::Fault::none)
int generate(int argc, const char* const* argv, const Items&... items) {
    return detail::run_generator(argc, argv, {detail::Item(items)...});
}

// It has no body, since an error that arose in one would print a stray kernel's type.
template <class... Items>
    requires(detail::ItemsFault<Items...>::value != detail::Fault::none)
detail::front::Refusal<detail::ItemsFault<Items...>::value> generate(int argc, const char* const* argv,
                                                                     const Items&... items);

}  // namespace cubex
