#include <cubex/ir/spirv.hpp>

#include "targets/vulkan/emit.hpp"
#include "targets/vulkan/spirv/module.hpp"

namespace cubex::detail::gen::vulkan {

// Any choice of codes gives the same words back, so it does no harm that a literal may be taken for an id.
std::string compact(const std::vector<u32>& words) {
    constexpr u32 most_recent = 31;
    std::string bytes;
    const auto put = [&](u64 number) {
        for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
        bytes += static_cast<char>(number);
    };
    const auto put_coded = [&](u32 value, Coded as) { put(u64{value} * 4 + static_cast<u32>(as)); };
    for (std::size_t at = 0; at < spirv_header_words; ++at) put(words[at]);

    std::vector<bool> is_old(words[3]);
    u32 mark = 0;
    for (std::size_t at = spirv_header_words; at < words.size();) {
        const u32 op = words[at] & spv::OpCodeMask;
        const std::size_t end = at + (words[at] >> spv::WordCountShift);
        if (op == spv::OpFunction) is_old.assign(is_old.size(), false);
        put(op);
        put(end - ++at);
        for (; at < end; ++at) {
            const u32 word = words[at];
            const bool is_local = word >= spirv::first_local_id && word < is_old.size();
            if (is_local && !is_old[word]) {
                is_old[word] = true;
                word >= mark ? put_coded(word - mark, Coded::ahead) : put_coded(mark - word, Coded::behind);
                mark = word;
            } else if (is_local && mark - word <= most_recent) {
                put_coded(mark - word, Coded::recent);
            } else {
                put_coded(word, Coded::plain);
            }
        }
    }
    return bytes;
}

}  // namespace cubex::detail::gen::vulkan
