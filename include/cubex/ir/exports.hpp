// What a kernel file hands to the generator.
#pragma once
#include <cubex/ir/tree.hpp>
#include <initializer_list>

namespace cubex::detail {

// A launcher, once its types have become data.
struct Export {
    const char* name = nullptr;
    const Token* kernels = nullptr;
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
    constexpr Item(HostType named) : host_type(named) {}
};

int run_generator(int argc, const char* const* argv, std::initializer_list<Item> items);

}  // namespace cubex::detail
