#include "driver/names.hpp"

#include <algorithm>

#include "ir/errors.hpp"
#include "ir/text.hpp"

namespace cubex::detail::gen {
namespace {

constexpr std::size_t max_length = 200;

// The keywords, and the macros that a program can hardly avoid.
constexpr std::string_view taken =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl"
    " concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype default"
    " delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long"
    " mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template"
    " this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile"
    " wchar_t while xor xor_eq assert errno offsetof linux unix EOF NULL NAN INFINITY ";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_character(char c) { return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

[[noreturn]] void refuse(const char* what, const std::string& name, const std::string& why) {
    throw UserError(concat(what, ' ', quote(name.substr(0, max_length)), " becomes a name in C++, so ", why));
}

}  // namespace

void check_name(const std::string& name, const char* what) {
    if (name.empty() || name.size() > max_length || is_digit(name[0]) ||
        !std::ranges::all_of(name, is_word_character)) {
        refuse(what,
               name,
               concat("it must be 1 to ",
                      max_length,
                      " ASCII letters, digits and underscores, and not begin with a digit"));
    }
    if (name.starts_with("__") || taken.find(concat(' ', name, ' ')) != std::string_view::npos) {
        refuse(what, name, "it cannot be a word that C++ keeps for itself");
    }
}

void check_namespace_name(const std::string& name) {
    const char* what = "the first part of the outputs' names,";
    check_name(name, what);
    if (name == "std" || name == "main" || name == "cubex") refuse(what, name, "it cannot be std, main or cubex");
}

void check_host_type(const HostType& named) {
    const std::string name = named.name;
    const std::string header = named.header;
    for (std::size_t first = 0, end = 0; end != std::string::npos; first = end + 2) {
        end = name.find("::", first);
        check_name(name.substr(first, end - first), "the host_type");
    }
    const auto breaks_include = [](char c) { return c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' '; };
    if (header.empty() || std::ranges::any_of(header, breaks_include)) {
        throw UserError(
            concat("the header of the host_type ", name, " is ", quote(header), ", which #include cannot take"));
    }
    if ((named.type->bytes == 0 || named.type->is_array()) && !named.type->is_enum) {
        throw UserError(
            concat("the host_type ", name, " is neither an enum nor a struct that is adapted with Boost.Hana"));
    }
}

}  // namespace cubex::detail::gen
