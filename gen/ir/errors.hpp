// The three ways in which generation fails.
#pragma once
#include <stdexcept>
#include <string>

namespace cubex::detail::gen {

struct Tree;

// A mistake in the user's kernel or command line.
struct UserError : std::runtime_error {
    explicit UserError(const std::string& what, const Tree* where = nullptr) : runtime_error(what), statement(where) {}
    const Tree* statement;
};

// A sound kernel that one target cannot run.
struct Unsupported : UserError {
    using UserError::UserError;
};

// A bug in cubex.
struct InternalError : std::logic_error {
    using logic_error::logic_error;
};

// Runs `work`, and has a UserError or an InternalError from it say which kernel it is about.
template <class Work> auto in_kernel(const std::string& name, const Work& work) {
    try {
        return work();
    } catch (const UserError& error) {
        throw UserError("in kernel " + name + ": " + error.what(), error.statement);
    } catch (const InternalError& error) {
        throw InternalError("in kernel " + name + ": " + error.what());
    }
}

}  // namespace cubex::detail::gen
