// Compressing a kernel's code, with Zstandard.
#pragma once
#include <span>
#include <string>

#if CUBEX_WITH_ZSTD
#include <zstd.h>
#endif

namespace cubex::detail {

// Empty where cubex was built without it.
inline std::string pack([[maybe_unused]] std::string_view code) {
#if CUBEX_WITH_ZSTD
    // Higher levels take over twice as long, to gain under a hundredth.
    constexpr int level = 16;
    std::string packed(ZSTD_compressBound(code.size()), '\0');
    const std::size_t bytes = ZSTD_compress(packed.data(), packed.size(), code.data(), code.size(), level);
    packed.resize(ZSTD_isError(bytes) != 0 ? 0 : bytes);
    return packed;
#else
    return {};
#endif
}

// Whether it filled `code` exactly.
inline bool unpack([[maybe_unused]] std::span<const unsigned char> packed,
                   [[maybe_unused]] std::span<unsigned char> code) {
#if CUBEX_WITH_ZSTD
    return ZSTD_decompress(code.data(), code.size(), packed.data(), packed.size()) == code.size();
#else
    return false;
#endif
}

}  // namespace cubex::detail
