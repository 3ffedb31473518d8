// The C++ compiler, run with the generator's own flags. Each function throws UserError if it cannot be run.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "platform/files.hpp"

namespace cubex::detail::gen {

// What one object file holds: `code` under the name `symbol`, and other object files.
struct Contents {
    std::string symbol;
    std::string code{};
    std::vector<const std::string*> objects{};
};

enum class ObjectFormat { elf, coff, mach_o };

// It compiles for the machine that will run the launchers, which need not be this one.
class HostCompiler {
public:
    HostCompiler(std::vector<std::string> command, const Staging& staging);

    // All that decides what `compile` gives, but for the source.
    [[nodiscard]] std::string identity(const std::vector<std::string>& flags) const;
    [[nodiscard]] bool defines(std::string_view macro) const;
    [[nodiscard]] ObjectFormat format() const;
    // What makes an object fit for `gather`, and then for a program or a shared library.
    [[nodiscard]] std::vector<std::string> linking_flags() const;

    // Returns an object file.
    [[nodiscard]] std::string compile(const std::string& source, const std::vector<std::string>& flags,
                                      const Staging& staging) const;

    // Makes the staged file `name`.
    void gather(const Contents& contents, const Staging& staging, const std::string& name) const;

private:
    [[nodiscard]] std::string translate(const std::string& file, const std::string& source,
                                        std::vector<std::string> flags, const Staging& staging) const;

    std::vector<std::string> command_;
    std::string version_;
    std::string macros_;
};

}  // namespace cubex::detail::gen
