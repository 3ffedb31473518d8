// Cutting a text into the words within which bytes are merged.
#pragma once
#include <memory>
#include <string_view>
#include <vector>

namespace models {

/// GPT-2's: the ending of a contraction; a run of letters, digits or other marks, with the space before it; or spaces,
/// of which the last is left to a following word.
inline constexpr std::string_view usual_word = R"('(?:[stmd]|re|ve|ll)| ?(?:\pL+|\pN+|[^\s\pL\pN]+)|\s+(?!\S)|\s+)";

class Splitter {
public:
    /// Throws unless the pattern is a regular expression.
    explicit Splitter(std::string_view pattern);

    /// Appends each match, and each stretch between two. Throws unless the text is UTF-8.
    void split(std::string_view text, std::vector<std::string_view>& words) const;

private:
    std::shared_ptr<void> code_;
};

}  // namespace models
