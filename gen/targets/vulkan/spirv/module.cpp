#include "targets/vulkan/spirv/module.hpp"

#include <cstring>

namespace cubex::detail::gen::vulkan::spirv {
namespace {

constexpr u32 version = 0x0001'0500;

void append(Words& words, spv::Op op, const Words& operands) {
    words.push_back(static_cast<u32>(operands.size() + 1) << spv::WordCountShift | op);
    words.insert(words.end(), operands.begin(), operands.end());
}

}  // namespace

Words text(std::string_view characters) {
    Words words(characters.size() / 4 + 1);
    std::memcpy(words.data(), characters.data(), characters.size());
    return words;
}

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

void Module::add(Section section, spv::Op op, const Words& operands) { append(sections_[section], op, operands); }

Id Module::make(Section section, spv::Op op, Id type, const Words& operands) {
    const Id id = section == globals ? fresh_global() : fresh();
    add(section, op, Words{type, id} + operands);
    return id;
}

void Module::require(u32 features, spv::Capability capability, const char* extension) {
    features_ |= features;
    capabilities_.insert(capability);
    if (extension != nullptr) extensions_.insert(extension);
}

Id Module::declare_type(spv::Op op, const Words& operands) {
    Id& id = declared_[Words{op} + operands];
    if (id == 0) add(globals, op, Words{id = fresh_global()} + operands);
    return id;
}

Id Module::type(Type of) {
    if (of.lanes > 1) return declare_type(spv::OpTypeVector, {type(of.elem), static_cast<u32>(of.lanes)});
    if (of.elem == Elem::none) return declare_type(spv::OpTypeVoid, {});
    if (of.elem == Elem::boolean) return declare_type(spv::OpTypeBool, {});
    if (of.elem == Elem::f64) require(feature_f64, spv::CapabilityFloat64);
    if (of.elem == Elem::f32) features_ |= feature_special_floats;
    if (of.elem == Elem::u64 || of.elem == Elem::i64) require(feature_int64, spv::CapabilityInt64);
    if (of.elem == Elem::u8) require(feature_bytes, spv::CapabilityInt8);
    if (of.elem == Elem::u16) require(feature_shorts, spv::CapabilityInt16);
    const auto bits = static_cast<u32>(of.bits());
    return is_float(of.elem) ? declare_type(spv::OpTypeFloat, {bits})
                             : declare_type(spv::OpTypeInt, {bits, is_signed(of.elem) ? 1U : 0U});
}

Id Module::constant(Type of, u64 bits) {
    Words value;
    if (of != Elem::boolean) value.push_back(static_cast<u32>(bits));
    if (of.bits() == 64) value.push_back(static_cast<u32>(bits >> 32));
    const spv::Op op = of != Elem::boolean ? spv::OpConstant : bits != 0 ? spv::OpConstantTrue : spv::OpConstantFalse;
    Id& id = declared_[Words{op, type(of)} + value];
    if (id == 0) id = make(globals, op, type(of), value);
    return id;
}

Id Module::block(const Words& members, const Words& offsets) {
    const Id id = fresh_global();
    add(globals, spv::OpTypeStruct, Words{id} + members);
    decorate(id, spv::DecorationBlock);
    for (u32 i = 0; i < members.size(); ++i)
        add(decorations, spv::OpMemberDecorate, {id, i, spv::DecorationOffset, offsets[i]});
    return id;
}

Id Module::global(spv::StorageClass storage, Id pointee) {
    return interface_.emplace_back(make(globals, spv::OpVariable, pointer(storage, pointee), {storage}));
}

Words Module::assemble(bool with_labels) const {
    Words words{spv::MagicNumber, version, 0, bound_, 0};
    for (const spv::Capability capability : capabilities_) append(words, spv::OpCapability, {capability});
    for (const std::string& extension : extensions_) append(words, spv::OpExtension, text(extension));
    for (const Words& section : sections_) {
        if (with_labels || &section != &sections_[labels]) words.insert(words.end(), section.begin(), section.end());
    }
    return words;
}

}  // namespace cubex::detail::gen::vulkan::spirv
