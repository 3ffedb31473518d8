// Random kernels in the flat form, each made together with C++ closures that say what it means. A few names serve for
// all, so that scopes meet often, and some programs break a rule of scope.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cubex/ir/formula.hpp>
#include <cubex/linear.hpp>
#include <functional>
#include <set>

#include "trial.hpp"

namespace differential {
namespace {

using namespace cubex::detail;

using Tokens = std::vector<Token>;
using Cells = std::array<u32, 3>;

// The first three are Lets and the rest Vars. Two have one string, and differ only in their lines.
enum Name : u32 { first_let, let_count = 3, first_var = let_count, vector_var = 5, array_var, name_count };
constexpr TypeInfo declarations[name_count] = {{.text = "a", .file = "f", .line = 1},
                                               {.text = "a", .file = "f", .line = 2},
                                               {.text = "b", .file = "f", .line = 3},
                                               {.text = "a", .file = "f", .line = 4},
                                               {.text = "c", .file = "f", .line = 5},
                                               {.text = "v", .file = "f", .line = 6},
                                               {.text = "s", .file = "f", .line = 7}};

struct State {
    Cells names[name_count]{};
    std::array<u32, 16> output{};
    bool breaks = false;
};

template <class T> struct Part {
    Tokens tokens;
    std::function<T(State&)> run;
};
using Value = Part<u32>;
using Statement = Part<void>;

template <class T> Tokens node(Op op, u64 number, const std::vector<Tokens>& operands = {}) {
    Tokens all{{op, static_cast<u32>(operands.size()), number, described<T>}};
    for (const Tokens& operand : operands) all.insert(all.end(), operand.begin(), operand.end());
    return all;
}

Tokens name_of(u32 name) {
    const std::vector<Tokens> declared{{{Op::data, 0, 0, &declarations[name]}}};
    if (name == vector_var) return node<linear::Vec3<u32>>(Op::name, name_of_var, declared);
    if (name == array_var) return node<Cells>(Op::name, name_of_var, declared);
    return node<u32>(Op::name, name < let_count ? name_of_let : name_of_var, declared);
}

Tokens output() {
    return node<Memory<u32, Layout::buffer, 1, Access::write>>(Op::param, 0, {node<Words<"y">>(Op::data, 0)});
}

Value constant(u32 bits) {
    return {node<u32>(Op::constant, bits), [=](State&) { return bits; }};
}

Value below(const Value& value, u32 bound) {
    return {node<u32>(Op::rem, 0, {value.tokens, constant(bound).tokens}),
            [=](State& s) { return value.run(s) % bound; }};
}

class FlatMaker {
public:
    explicit FlatMaker(u32 seed) : random_(seed), may_err_(seed % 4 == 0) {}

    const char* mistake = nullptr;  // a part of the message that it deserves

    Statement block(int depth, bool in_loop) {
        const std::set<u32> outer = scope_;
        std::vector<Statement> all;
        std::vector<Tokens> tokens;
        for (u32 left = depth == 0 ? 12 : 1 + random_.below(4); left != 0; --left)
            tokens.push_back(all.emplace_back(statement(depth, in_loop)).tokens);
        scope_ = outer;
        return {node<void>(Op::block, 0, tokens), [=](State& s) {
                    for (const Statement& one : all) {
                        if (!s.breaks) one.run(s);
                    }
                }};
    }

private:
    // One of these names that is in scope, or that is not, or name_count if there is none. Once it may be the wrong
    // kind.
    u32 pick(u32 first, u32 end, bool in_scope, bool may_be_wrong = true) {
        const u32 name = first + random_.below(end - first);
        if (scope_.contains(name) == in_scope) return name;
        if (!may_be_wrong || !may_err_ || mistake != nullptr || !random_.one_in(20)) return name_count;
        mistake = in_scope ? "is used outside its scope" : "again inside its own scope";
        return name;
    }

    Value value(int depth = 0) {
        const u32 choice = random_.below(depth < 3 ? 8 : 4);
        if (const u32 name = choice < 3 ? pick(first_let, vector_var, true) : name_count; name != name_count)
            return {name_of(name), [=](State& s) { return s.names[name][0]; }};
        if (const u32 name = choice == 4 ? pick(vector_var, name_count, true) : name_count; name != name_count) {
            const Value at = below(value(depth + 1), 4);
            return {node<u32>(Op::index, 0, {name_of(name), at.tokens}),
                    [=](State& s) { return at.run(s) < 3 ? s.names[name][at.run(s)] : 0; }};
        }
        if (choice < 5) return constant(random_.below(50));
        const Value a = value(depth + 1);
        const Value b = value(depth + 1);
        return {node<u32>(choice == 5 ? Op::mul : Op::sub, 0, {a.tokens, b.tokens}),
                [=](State& s) { return choice == 5 ? a.run(s) * b.run(s) : a.run(s) - b.run(s); }};
    }

    // The values come before the name enters its scope.
    Statement definition() {
        const Value v[] = {value(), value(), value()};
        const u32 name = pick(first_let, name_count, false);
        if (name == name_count) return record(v[0], v[1], v[2]);
        const std::vector<Tokens> three{v[0].tokens, v[1].tokens, v[2].tokens};
        scope_.insert(name);
        const Tokens whole =
            name == vector_var ? node<linear::Vec3<u32>>(Op::make, 0, three) : node<Cells>(Op::make, 0, three);
        const Tokens mixed = node<u32>(Op::bit_xor, 0, {node<u32>(Op::bit_xor, 0, {three[0], three[1]}), three[2]});
        return {node<void>(Op::define, 0, {name_of(name), name < vector_var ? mixed : whole}), [=](State& s) {
                    const Cells cells{v[0].run(s), v[1].run(s), v[2].run(s)};
                    s.names[name] = name < vector_var ? Cells{cells[0] ^ cells[1] ^ cells[2]} : cells;
                }};
    }

    Statement record(const Value& where, const Value& a, const Value& b) {
        const Value at = below(where, 16);
        return {node<void>(
                    Op::update,
                    static_cast<u64>(Op::add),
                    {node<u32>(Op::index, 0, {output(), at.tokens}), node<u32>(Op::bit_or, 0, {a.tokens, b.tokens})}),
                [=](State& s) { s.output[at.run(s)] += a.run(s) | b.run(s); }};
    }

    Statement assignment() {
        const Value a = value();
        const Value b = value();
        const u32 name = pick(first_var, name_count, true);
        if (name == name_count) return record(a, b, a);
        if (name < vector_var) {
            const u32 let = pick(first_let, let_count, false, false);
            const Tokens other =
                let != name_count ? name_of(let) : node<u32>(Op::index, 0, {output(), constant(0).tokens});
            if (let != name_count) scope_.insert(let);
            using Pair = Tuple<u32, u32>;
            return {node<void>(Op::define,
                               0,
                               {node<Pair>(Op::make, 0, {name_of(name), other}),
                                node<Pair>(Op::make, 0, {a.tokens, b.tokens})}),
                    [=](State& s) {
                        std::tie(s.names[name][0], let != name_count ? s.names[let][0] : s.output[0]) =
                            std::tuple(a.run(s), b.run(s));
                    }};
        }
        if (name == vector_var && random_.one_in(2)) {
            using Two = linear::Vec2<u32>;
            return {node<void>(Op::update,
                               static_cast<u64>(Op::sub),
                               {node<Two>(Op::swizzle, 0x0103, {name_of(name)}),
                                node<Two>(Op::make, 0, {a.tokens, b.tokens})}),
                    [=](State& s) {
                        const std::pair both(a.run(s), b.run(s));
                        s.names[name][2] -= both.first;
                        s.names[name][0] -= both.second;
                    }};
        }
        const Value at = below(a, 4);
        return {node<void>(Op::assign, 0, {node<u32>(Op::index, 0, {name_of(name), at.tokens}), b.tokens}),
                [=](State& s) {
                    if (at.run(s) < 3) s.names[name][at.run(s)] = b.run(s);
                }};
    }

    Statement branch(int depth, bool in_loop) {
        const Value odd = below(value(), 2);
        const Statement leave{node<void>(Op::break_, 0), [](State& s) { s.breaks = true; }};
        const Statement then = in_loop && random_.one_in(3) ? leave : block(depth + 1, in_loop);
        const Statement otherwise = block(depth + 1, in_loop);
        return {node<void>(Op::if_, 0, {node<bool>(Op::cast, 0, {odd.tokens}), then.tokens, otherwise.tokens}),
                [=](State& s) { (odd.run(s) != 0 ? then : otherwise).run(s); }};
    }

    Statement loop(int depth) {
        const u32 index = pick(first_let, let_count, false, false);
        if (index == name_count) return assignment();
        const bool unrolls = random_.one_in(3);
        const Value count = unrolls ? constant(random_.below(3)) : below(value(), 4);
        scope_.insert(index);
        const Statement body = block(depth + 1, true);
        scope_.erase(index);
        return {node<void>(unrolls ? Op::unroll : Op::for_,
                           0,
                           {name_of(index), node<Range<u32>>(Op::range, 0, {count.tokens}), body.tokens}),
                [=](State& s) {
                    const u32 turns = count.run(s);
                    for (u32 i = 0; i < turns && !s.breaks; ++i) {
                        s.names[index][0] = i;
                        body.run(s);
                    }
                    s.breaks = false;
                }};
    }

    Statement statement(int depth, bool in_loop) {
        const u32 choice = random_.below(depth < 3 ? 10 : 7);
        if (choice < 3) return definition();
        if (choice < 5) return assignment();
        if (choice < 7) {
            const Value v[] = {value(), value(), value()};
            return record(v[0], v[1], v[2]);
        }
        return choice == 7 ? branch(depth, in_loop) : choice == 8 ? loop(depth) : block(depth + 1, in_loop);
    }

    Random random_;
    bool may_err_;
    std::set<u32> scope_;
};

TEST_CASE("a random flat kernel gives what its closures do, or is refused for the rule of scope that it breaks") {
    int refused = 0;
    for (u32 seed = 0; seed < 400; ++seed) {
        CAPTURE(seed);
        FlatMaker maker(seed);
        const Statement body = maker.block(0, false);
        const Tokens kernel = node<void>(Op::kernel, 0, {output(), body.tokens});
        if (maker.mistake != nullptr) {
            CHECK_THROWS_WITH(Formula(kernel.data()), Catch::Matchers::ContainsSubstring(maker.mistake));
            ++refused;
            continue;
        }
        State wanted;
        body.run(wanted);
        std::array<u32, 16> found{};
        Formula(kernel.data()).run({{found.data(), found.size()}});
        CHECK(found == wanted.output);
    }
    CHECK(refused > 30);
}

}  // namespace
}  // namespace differential
