// A kernel for the simulator, in the form that ir/encoding.hpp describes.
#pragma once
#include "ir/kernel.hpp"
#include "targets/arguments.hpp"

namespace cubex::detail::gen::sim {

struct Encoded {
    ArgumentBlock block;
    std::string code;
};

// Takes a function from prepare_simulation, with the bytes that place_shared gave if it has run. It leaves out
// pure values that nothing uses, and changes no operation. Adds what the function may print to `messages`.
Encoded emit_sim(const Kernel& kernel, const Function& function, std::vector<Message>& messages, u32 placed_bytes = 0);

}  // namespace cubex::detail::gen::sim
