// Launchers once their kernels are compiled.
#pragma once
#include <cubex/ir/tuning.hpp>

#include "emit/arguments.hpp"
#include "ir/kernel.hpp"
#include "ir/target_name.hpp"

namespace cubex::detail::gen {

// One variant compiled for one kind of device.
struct Image {
    TargetName target;
    u32 features = 0;
    u32 shared_bytes = 0;
    ArgumentBlock block;
    std::string source;   // C++, or disassembled SPIR-V
    std::string code;     // for the CPU, an object file
    std::string entry{};  // the symbol that such a file defines
    u64 frame_bytes = 0;
    std::string notes{};      // what ptxas said of a cubin
    std::string constants{};  // what the code finds at Source::constants
    u32 local_bytes = 0;
};

struct Launcher;

struct Variant {
    Kernel kernel;
    Function plan;
    bool counts_units = false;
    std::vector<Message> messages;
    std::vector<Image> images;
    std::vector<Launcher> steps;  // as the kernel's are

    Variant() = default;
    Variant(Variant&&) = default;
};

// One overload of a generated function, or what one launch in steps may run.
struct Launcher {
    std::string name;
    std::vector<Variant> variants;
    std::map<TuningKey, std::string> tuned{};
    std::vector<TargetName> runs_on{};
    std::vector<TargetName> lacks{};  // targets that it was meant for

    // Of the user's kernels, of which the generator may have made several variants each.
    [[nodiscard]] u64 digest() const {
        Digest sum;
        u64 last = 0;
        for (const Variant& variant : variants) {
            if (variant.kernel.digest != last) sum.add(last = variant.kernel.digest);
        }
        return sum.value();
    }
};

// How the header names a struct or an enum.
struct NamedType {
    const TypeInfo* type;
    std::string name;
    std::string header;
};

struct KernelSet {
    std::string name;
    std::vector<NamedType> named_types;
    std::vector<Launcher> launchers;
    std::vector<TargetName> platforms{};  // the real targets that it has code for, and none of its launchers lacks
    u32 cuda_version = 0;
};

}  // namespace cubex::detail::gen
