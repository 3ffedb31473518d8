// Cutting a text into the words within which GPT-2 merges bytes.
#pragma once
#include <string_view>
#include <vector>

namespace gpt2 {

/// Throws unless the text is UTF-8.
std::vector<std::string_view> split_words(std::string_view text);

}  // namespace gpt2
