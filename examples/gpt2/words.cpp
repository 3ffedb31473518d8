#include "gpt2/words.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace gpt2 {
namespace {

PCRE2_SPTR bytes(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

std::string describe(int error) {
    PCRE2_UCHAR message[200];
    pcre2_get_error_message(error, message, sizeof message);
    return reinterpret_cast<const char*>(message);
}

}  // namespace

std::vector<std::string_view> split_words(std::string_view text) {
    // The ending of a contraction; a run of letters, digits or other marks, with the space before it; or spaces, of
    // which the last is left to a following word.
    constexpr std::string_view word =
        R"('(?:[stmd]|re|ve|ll)| ?(?:\pL+|\pN+|[^\p{WSpace}\pL\pN]+)|\p{WSpace}+(?!\P{WSpace})|\p{WSpace}+)";
    int status = 0;
    PCRE2_SIZE at = 0;
    const std::shared_ptr<pcre2_code> pattern(pcre2_compile(bytes(word), word.size(), PCRE2_UTF, &status, &at, nullptr),
        pcre2_code_free);
    if (!pattern) throw std::runtime_error("PCRE2: " + describe(status));
    const std::shared_ptr<pcre2_match_data> match(pcre2_match_data_create(1, nullptr), pcre2_match_data_free);

    std::vector<std::string_view> words;
    for (at = 0; at < text.size(); at += words.back().size()) {
        status = pcre2_match(pattern.get(),
            bytes(text),
            text.size(),
            at,
            at == 0 ? 0 : PCRE2_NO_UTF_CHECK,
            match.get(),
            nullptr);
        if (status < 0) throw std::runtime_error("the prompt: " + describe(status));
        words.push_back(text.substr(at, pcre2_get_ovector_pointer(match.get())[1] - at));
    }
    return words;
}

}  // namespace gpt2
