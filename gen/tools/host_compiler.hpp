// The C++ compiler, run with the generator's own flags. Each function throws UserError if it cannot be run.
#pragma once
#include <string>
#include <vector>

#include "emit/launcher.hpp"
#include "files.hpp"

namespace cubex::detail::gen {

class HostCompiler {
public:
    HostCompiler(std::vector<std::string> command, const Staging& staging);

    // All that decides the object file of an image for the CPU, but for the source.
    [[nodiscard]] std::string identity(const Image& image) const;
    [[nodiscard]] std::string compile(const Image& image, const Staging& staging) const;

    // Makes the staged file `name`: one object that holds all the code of a kernel set.
    void gather(const Bodies& bodies, const Staging& staging, const std::string& name) const;

private:
    [[nodiscard]] std::vector<std::string> command_for(const Image& image) const;

    std::vector<std::string> command_;
    std::string version_;
};

}  // namespace cubex::detail::gen
