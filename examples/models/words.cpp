#include "models/words.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <span>
#include <stdexcept>
#include <string>

namespace models {
namespace {

PCRE2_SPTR bytes(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

std::string describe(int error) {
    PCRE2_UCHAR message[200];
    pcre2_get_error_message(error, message, sizeof message);
    return reinterpret_cast<const char*>(message);
}

}  // namespace

Splitter::Splitter(std::string_view pattern) {
    int status = 0;
    PCRE2_SIZE at = 0;
    code_ = std::shared_ptr<pcre2_code>(
        pcre2_compile(bytes(pattern), pattern.size(), PCRE2_UTF | PCRE2_UCP, &status, &at, nullptr), pcre2_code_free);
    if (!code_) throw std::runtime_error("the pattern of its words: " + describe(status));
}

void Splitter::split(std::string_view text, std::vector<std::string_view>& words) const {
    const std::shared_ptr<pcre2_match_data> match(pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
    for (std::size_t at = 0; at < text.size();) {
        const int status = pcre2_match(static_cast<pcre2_code*>(code_.get()), bytes(text), text.size(), at,
            PCRE2_NOTEMPTY | (at == 0 ? 0 : PCRE2_NO_UTF_CHECK), match.get(), nullptr);
        if (status == PCRE2_ERROR_NOMATCH) return words.push_back(text.substr(at));
        if (status <= PCRE2_ERROR_UTF8_ERR1 && status >= PCRE2_ERROR_UTF8_ERR21) {
            const std::size_t wrong = pcre2_get_startchar(match.get());
            const std::size_t first = wrong - std::min<std::size_t>(wrong, 20);
            throw std::runtime_error("the text is not UTF-8, after \"" +
                                     std::string(text.substr(first, wrong - first)) + '"');
        }
        if (status < 0) throw std::runtime_error("the text: " + describe(status));
        for (const std::size_t end : std::span(pcre2_get_ovector_pointer(match.get()), 2)) {
            if (end > at) words.push_back(text.substr(at, end - at));
            at = std::max(at, end);
        }
    }
}

}  // namespace models
