// What a kernel file hands to the generator.
#pragma once
#include <cubex/ir/tree.hpp>
#include <initializer_list>

namespace cubex::detail {

// A kernel or steps once its type has become data, and the ExportFlags of the groups around it.
struct Member {
    const Token* tokens;
    u64 flags;
};

struct Export {
    const char* name;
    const Member* kernels;
    std::size_t count;
};

// What `launcher` gives.
template <std::size_t count> struct Exports {
    const char* name;
    Member kernels[count + 1];

    constexpr operator Export() const { return {name, kernels, count}; }
};

// How the launcher header names a struct or an enum.
struct HostType {
    const TypeInfo* type;
    const char* name;
    const char* header;
};

struct Item {
    Export launcher{};
    HostType host_type{};

    constexpr Item(Export exported) : launcher(exported) {}
    template <std::size_t count> constexpr Item(const Exports<count>& exported) : launcher(exported) {}
    constexpr Item(HostType named) : host_type(named) {}
};

int run_generator(int argc, const char* const* argv, std::initializer_list<Item> items);

}  // namespace cubex::detail
