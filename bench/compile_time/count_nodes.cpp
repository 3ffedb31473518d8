// Stands in for the generator, and prints how many distinct nodes a kernel file has, and how many with repeats.
#include <cubex/generate.hpp>
#include <iostream>
#include <map>
#include <tuple>
#include <vector>

namespace cubex::detail {
namespace {

// Two subtrees get one number exactly when they are one C++ type.
struct Census {
    using Key = std::tuple<Op, u64, const TypeInfo*, std::vector<std::size_t>>;
    std::map<Key, std::size_t> distinct;
    std::size_t total = 0;

    std::size_t take(const Token*& next) {
        const Token& token = *next++;
        ++total;
        std::vector<std::size_t> operands(token.operands);
        for (std::size_t& operand : operands) operand = take(next);
        return distinct.try_emplace({token.op, token.number, token.type, operands}, distinct.size()).first->second;
    }
};

}  // namespace

int run_generator(int, const char* const*, std::initializer_list<Item> items) {
    Census census;
    for (const Item& item : items) {
        const Token* next = item.launcher.kernels[0].tokens;
        census.take(next);
    }
    std::cout << census.distinct.size() << ' ' << census.total << '\n';
    return 0;
}

}  // namespace cubex::detail
