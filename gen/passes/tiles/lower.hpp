// Lowers a kernel of tiles to kernels that have none.
#pragma once
#include <cstdio>

#include "passes/tiles/form.hpp"

namespace cubex::detail::gen::tiling {

class Lowerer {
public:
    // Throws UserError for the mistakes that are such on any target. It prints the IR after each pass to `trace`,
    // unless that is null.
    Lowerer(Kernel kernel, std::FILE* trace);

    // Plain arithmetic on whole tiles, for no device.
    [[nodiscard]] Kernel oracle() const;

    // The forms for a target's machines, the best first. Each has a name of its own.
    // Throws Unsupported if none fits.
    [[nodiscard]] std::vector<Kernel> forms(const std::vector<Machine>& machines) const;

private:
    [[nodiscard]] Kernel serial_form(const Machine& machine, bool fuses) const;
    [[nodiscard]] std::vector<Kernel> forms_for(const Machine& machine) const;

    Kernel kernel_;
    std::FILE* trace_;
};

}  // namespace cubex::detail::gen::tiling
