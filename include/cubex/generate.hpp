// The `main` of a kernel file.
#pragma once
#include <cubex/lang/exports.hpp>
#include <initializer_list>

namespace cubex {
namespace detail {

struct Item {
    Export launcher{};
    HostType host_type{};

    constexpr Item(Export exported) : launcher(exported) {}
    constexpr Item(HostType named) : host_type(named) {}
};

int run_generator(int argc, const char* const* argv, std::initializer_list<Item> items);

}  // namespace detail

/// Takes `launcher(...)` and `host_type<...>` any number of times, writes the files that the command line names, and
/// returns the program's exit status. `--help` lists the options.
template <class... Items> int generate(int argc, const char* const* argv, const Items&... items) {
    static_assert((std::is_constructible_v<detail::Item, Items> && ...),
                  "cubex: generate takes launcher(\"name\", kernels...) and host_type<...>");
    return detail::run_generator(argc, argv, {detail::Item(items)...});
}

}  // namespace cubex
