// GPT-2's byte-level byte-pair encoding.
#pragma once
#include <filesystem>
#include <map>
#include <unordered_map>
#include <vector>

namespace gpt2 {

class Tokenizer {
public:
    /// Reads tokenizer.json, or else vocab.json and merges.txt. Throws unless every token is below `vocabulary`.
    Tokenizer(const std::filesystem::path& folder, std::size_t vocabulary);

    /// Throws unless the text is UTF-8.
    [[nodiscard]] std::vector<unsigned> encode(std::string_view text) const;
    /// The token's bytes, which may be part of a character.
    [[nodiscard]] const std::string& decode(unsigned token) const { return pieces_.at(token); }

private:
    struct Merge {
        std::size_t rank;
        unsigned result;
    };

    void name_token(std::size_t token, const std::string& bytes);
    void add_vocabulary(const std::map<std::string, std::size_t>& spellings);
    void add_merge(const std::string& left, const std::string& right);
    void add_merge(const std::string& both);
    void encode_word(std::string_view word, std::vector<unsigned>& tokens) const;

    std::vector<std::string> pieces_;
    std::unordered_map<std::string, unsigned> tokens_;       // by their spelling in the files
    std::map<std::string, unsigned, std::greater<>> added_;  // taken whole; the longer comes before its prefix
    std::map<std::pair<unsigned, unsigned>, Merge> merges_;
};

}  // namespace gpt2
