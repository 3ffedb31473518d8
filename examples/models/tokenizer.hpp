// Byte-level byte-pair encoding, as GPT-2, Llama 3 and SmolLM have it.
#pragma once
#include <map>
#include <unordered_map>
#include <vector>

#include "models/files.hpp"
#include "models/words.hpp"

namespace models {

class Tokenizer {
public:
    /// Reads tokenizer.json, or else vocab.json and merges.txt. Throws unless every token is below `vocabulary`.
    Tokenizer(const Path& folder, std::size_t vocabulary);
    /// From the metadata of a GGUF file.
    explicit Tokenizer(const Json& metadata);

    /// Throws unless the text is UTF-8. It takes special tokens, such as <|endoftext|>, whole.
    [[nodiscard]] std::vector<unsigned> encode(std::string_view text) const;
    /// Appends the tokens of a text in which nothing is special.
    void encode_plain(std::string_view text, std::vector<unsigned>& tokens) const;
    /// Throws if there is no such special token.
    [[nodiscard]] unsigned special(const std::string& text) const;
    /// What its files say stands before any text.
    [[nodiscard]] const std::vector<unsigned>& opening() const { return opening_; }
    [[nodiscard]] std::size_t size() const { return pieces_.size(); }
    /// The token's bytes, which may be part of a character.
    [[nodiscard]] const std::string& decode(unsigned token) const { return pieces_.at(token); }

private:
    struct Merge {
        std::size_t rank;
        unsigned result;
    };

    void read_older_files(const Path& folder);
    void add_splitters(const Json& step, int depth = 0);
    void add_special(std::size_t token, const std::string& text);
    void name_token(std::size_t token, const std::string& bytes);
    void add_vocabulary(const std::map<std::string, std::size_t>& spellings);
    void add_merge(const std::string& left, const std::string& right);
    void add_merge(const std::string& both);
    void encode_word(std::string_view word, std::vector<unsigned>& tokens) const;

    std::vector<std::string> pieces_;
    std::unordered_map<std::string, unsigned> tokens_;       // by their spelling in the files
    std::map<std::string, unsigned, std::greater<>> added_;  // taken whole; the longer comes before its prefix
    std::map<std::pair<unsigned, unsigned>, Merge> merges_;
    std::vector<Splitter> splitters_;  // each cuts the words of the last
    std::vector<unsigned> opening_;
    bool takes_whole_words_ = false;  // a word that is a token needs no merges
};

}  // namespace models
