// Lets and Vars, which mean their one definition that is in scope.
#include "ir/read/reader.hpp"

namespace cubex::detail::gen {
namespace {

constexpr std::size_t max_name_length = 200;

const char* text_of(const Tree& name) { return name.args[0].type->text; }

bool is_identifier(std::string_view text) {
    constexpr std::string_view letters = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return !text.empty() && text.size() <= max_name_length && letters.find(text[0]) >= letters.find('_') &&
           text.find_first_not_of(letters) == std::string_view::npos;
}

// One for each leaf.
void gather_labels(const TypeInfo* type, const std::string& stem, std::vector<const char*>& labels) {
    if (type == nullptr || type->sort.kind != Sort::Kind::record) return labels.push_back(intern(stem));
    for (std::size_t i = 0; i < type->count; ++i) {
        const MemberInfo member = type->member(i);
        const std::string part = type->arrangement == Arrangement::vector               ? concat("xyzw"[i])
                                 : type->arrangement == Arrangement::complex            ? (i == 0 ? "re" : "im")
                                 : member.name != nullptr && is_identifier(member.name) ? member.name
                                                                                        : concat(i);
        gather_labels(member.type, concat(stem, '_', part), labels);
    }
}

[[noreturn]] void refuse_second(const Tree& name, const Tree* statement) {
    const bool is_let = name.number == name_of_let;
    throw UserError(
        concat(text_of(name),
               is_let ? " is defined" : " is declared",
               " again inside its own scope, so a use could mean either. ",
               is_let ? "A Let has one value: to change it, make it a Var. " : "To assign it, leave out the var. ",
               "A helper that is nested in itself takes its names from a lambda"),
        statement);
}

}  // namespace

Reader::Scope::~Scope() {
    for (; reader_.scoped_.size() > outer_; reader_.scoped_.pop_back())
        reader_.definitions_[reader_.scoped_.back()].pop_back();
}

Operand Reader::read_name(const Tree& name) {
    const std::vector<Operand>& known = definitions_[{name.args[0].type, name.type, name.number}];
    if (known.empty()) {
        const char* text = text_of(name);
        const std::string how = name.number == name_of_let ? concat(text, " = value, or a loop over it, defines it")
                                : name.type->sort.kind == Sort::Kind::memory
                                    ? concat("var(", text, ") declares it")
                                    : concat("var(", text, " = value) declares it");
        throw UserError(concat(text, " is used outside its scope: ", how, " for the rest of that block"), source);
    }
    if (known.size() > 1) refuse_second(name, source);
    return known.back();
}

// A loop may hide its own index as long as nothing inside uses that. Any other second definition was meant to be used.
void Reader::define(const Tree& name, Operand operand, bool is_index) {
    require(is_identifier(text_of(name)),
            "the name ",
            quote(std::string_view(text_of(name)).substr(0, max_name_length)),
            " appears in the generated code, so it must be 1 to ",
            max_name_length,
            " ASCII letters, digits and underscores, and not begin with a digit");
    const NameKey key{name.args[0].type, name.type, name.number};
    if (!is_index && !definitions_[key].empty()) refuse_second(name, source);

    std::vector<const char*> labels;
    gather_labels(operand.form.info, text_of(name), labels);
    for (std::size_t leaf = 0; leaf < operand.values.size(); ++leaf) {
        Value& value = operand.values[leaf];
        if (is_narrow_float(value->type.elem)) value = apply(Op::rounded, {value});
        label(value, labels[leaf]);
    }
    for (std::size_t leaf = 0; leaf < operand.cells.size(); ++leaf) label(operand.cells[leaf].root, labels[leaf]);
    if (operand.kind == Operand::Kind::memory) operand.name = intern(text_of(name));

    definitions_[key].push_back(std::move(operand));
    scoped_.push_back(key);
}

void Reader::bind_index(const Tree* name, u64 level, const Operand& index) {
    if (name == nullptr) return bind(level, index);
    define(*name, number(name->type->sort, convert(index, name->type->sort)), true);
}

void Reader::read_definition(const Tree& tree) {
    if (tree.number == several) {
        for (const Tree& one : tree.args) read_definition(one);
        return;
    }
    const Override at(source, &tree);
    const Tree& name = tree.args[0];
    if (name.op == Op::make) return read_unpacking(tree);
    const Operand value = read_value(tree.args[1]);
    if (value.kind == Operand::Kind::memory) return define(name, value);
    const Form form = Form::of(*name.type);
    const Values values = convert_all(value, form);
    define(name, name.number == name_of_var ? declare(form, values) : Operand{Operand::Kind::value, form, values});
}

// The places are worked out first, as that of an assignment is.
void Reader::read_unpacking(const Tree& tree) {
    const std::vector<Tree>& parts = tree.args[0].args;
    const auto is_let = [](const Tree& part) { return part.op == Op::name && part.number == name_of_let; };
    std::vector<Operand> places;
    places.reserve(parts.size());
    for (const Tree& part : parts) places.push_back(is_let(part) ? Operand{} : read(part));
    const Operand whole = read_value(tree.args[1]);
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const Form form = Form::of(*parts[i].type);
        if (is_let(parts[i])) {
            define(parts[i], {Operand::Kind::value, form, convert_all(part_of(whole, i), form)});
        } else {
            assign(places[i], part_of(whole, i));
        }
    }
}

}  // namespace cubex::detail::gen
