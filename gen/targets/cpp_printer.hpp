// Spells a lowered function as C++ statements. A dialect adds what is particular to its target, and defines the names
// of the types, `bit_cast`, and if it has buffers `at` and `arena`.
#pragma once
#include <string_view>

#include "ir/function.hpp"
#include "ir/text.hpp"
#include "ir/tree.hpp"

namespace cubex::detail::gen {

class CppPrinter {
public:
    explicit CppPrinter(const Function& function);
    virtual ~CppPrinter() = default;

    // The statements of the function, indented once.
    std::string body();

protected:
    // A dialect spells what it can, and hands the rest to this one.
    virtual void print(const Inst& inst);
    // What it calls a function of C's mathematics.
    [[nodiscard]] virtual std::string math(const std::string& name) const = 0;
    // Whether its lines say where they stand in a listing, if there is one.
    [[nodiscard]] virtual bool follows_listing() const { return true; }
    [[nodiscard]] virtual std::string type_name(Type type) const { return spell(type.elem); }
    [[nodiscard]] virtual std::string step_of(const Inst& /*loop*/, const std::string& index) const {
        return "++" + index;
    }
    // A pattern for its condition.
    [[nodiscard]] virtual const char* test_of(const Inst& /*branch*/) const { return "@0"; }

    // In a pattern, $0 is an operand, @0 one that needs no brackets, $T the type and $U its unsigned kin.
    std::string fill(const Inst& inst, std::string_view pattern);
    // Gives `inst` the value of a pattern: where it is used, if that reads well and means the same, or else by name.
    void define(const Inst& inst, std::string_view pattern);
    void statement(const Inst& inst, std::string_view pattern) { line(fill(inst, pattern) + ';'); }
    void line(std::string_view text);
    // Has `inst` stand for some text that needs no brackets.
    void alias(const Inst& inst, std::string text) { spelled_[inst.id] = {std::move(text), false}; }
    // Gives `inst` a new name, and returns it.
    std::string fresh(const Inst& inst, const char* stem = "v");
    std::string operand(Value value, bool bare = true);
    [[nodiscard]] std::string pattern_of(const Inst& inst) const;

private:
    struct Spelled {
        std::string text;
        bool compound = false;
    };

    std::string place(const Inst& address);
    void survey(const Block& block);
    void print_block(const Block& block);
    void print_branch(const Inst& branch);
    void print_table(const Inst& table);

    const Function& function_;
    std::vector<u32> uses_;
    std::vector<const Block*> homes_;  // where each value is defined; null once it is used elsewhere
    std::vector<Spelled> spelled_;
    std::string text_;
    const Tree* listed_ = nullptr;  // the statement being printed
    std::size_t depth_ = 0;
    u32 names_ = 0;
};

}  // namespace cubex::detail::gen
