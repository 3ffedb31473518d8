// The words of a SPIR-V module, gathered by section.
#pragma once
#include <cubex/ir/features.hpp>
#include <set>
#include <spirv/unified1/spirv.hpp>
#include <string_view>

#include "ir/function.hpp"

namespace cubex::detail::gen::vulkan::spirv {

using Id = u32;
using Words = std::vector<u32>;

// Types and constants have the ids below this, while those last, and so do not disturb the numbering of the code.
inline constexpr Id first_local_id = 512;

// The words of a string, with its zero.
Words text(std::string_view characters);
Words operator+(Words first, const Words& second);

class Module {
public:
    // In their order in the module.
    enum Section : u8 { head, modes, sources, names, labels, decorations, globals, function_head, code, section_count };

    Id fresh() { return bound_++; }
    Id fresh_global() { return globals_ + 1 < first_local_id ? ++globals_ : fresh(); }
    void add(Section section, spv::Op op, const Words& operands);
    // An instruction with a result.
    Id make(Section section, spv::Op op, Id type, const Words& operands);
    void decorate(Id target, spv::Decoration decoration, const Words& values = {}) {
        add(decorations, spv::OpDecorate, Words{target, decoration} + values);
    }
    void name(Id target, std::string_view label) { add(names, spv::OpName, Words{target} + text(label)); }
    // Feature bits, and the capability and the extension that go with them.
    void require(u32 features, spv::Capability capability, const char* extension = nullptr);

    // Each type and each constant is declared once. Integers keep their sign, as drivers are used to.
    Id declare_type(spv::Op op, const Words& operands);
    Id type(Type of);
    Id pointer(spv::StorageClass storage, Id pointee) { return declare_type(spv::OpTypePointer, {storage, pointee}); }
    Id constant(Type of, u64 bits);
    Id number(u32 value) { return constant(Elem::u32, value); }

    // A struct with explicit offsets, as the whole of a variable.
    Id block(const Words& members, const Words& offsets);
    Id global(spv::StorageClass storage, Id pointee);

    [[nodiscard]] const Words& interface() const { return interface_; }
    [[nodiscard]] u32 features() const { return features_; }
    [[nodiscard]] Words assemble(bool with_labels) const;

private:
    Words sections_[section_count];
    std::set<spv::Capability> capabilities_;
    std::set<std::string> extensions_;
    std::map<Words, Id> declared_;
    Words interface_;
    u32 features_ = 0;
    Id globals_ = 0;
    Id bound_ = first_local_id;
};

}  // namespace cubex::detail::gen::vulkan::spirv
