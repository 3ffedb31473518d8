#include "models/tokenizer.hpp"

#include <queue>
#include <sstream>

namespace models {
namespace {

// The files spell a byte as its Latin-1 character if that shows, and the others as the characters from 256 on.
const std::array<std::string, 256>& letters() {
    static const auto table = [] {
        std::array<std::string, 256> made;
        for (unsigned byte = 0, spare = 256; byte < 256; ++byte) {
            const bool shows = (byte > ' ' && byte <= '~') || (byte > 0xA0 && byte != 0xAD);
            const unsigned code = shows ? byte : spare++;
            if (code >= 0x80) made[byte] += static_cast<char>(0xC0 | code >> 6);
            made[byte] += static_cast<char>(code >= 0x80 ? 0x80 | (code & 0x3F) : code);
        }
        return made;
    }();
    return table;
}

// A token that was added to the vocabulary may have other characters, which stand for themselves.
std::string bytes_of(const std::string& spelling) {
    static const auto meanings = [] {
        std::unordered_map<std::string, char> made;
        for (const std::string& letter : letters()) made.emplace(letter, static_cast<char>(made.size()));
        return made;
    }();
    std::string bytes;
    for (std::size_t at = 0, size = 0; at < spelling.size(); at += size) {
        size = (spelling[at] & 0x80) != 0 ? 2 : 1;
        const auto found = meanings.find(spelling.substr(at, size));
        if (found == meanings.end()) return spelling;
        bytes += found->second;
    }
    return bytes;
}

using Spellings = std::map<std::string, std::size_t>;

constexpr std::string_view digit = R"(\pN)";
// Llama 3's: a contraction in either case; letters, after any one other character of their line; up to three digits;
// marks, with a space before them and the line breaks behind; spaces up to a line break; and then as GPT-2 has them.
constexpr std::string_view llama_word =
    R"('(?i:[stmd]|re|ve|ll)|[^\r\n\pL\pN]?\pL+|\pN{1,3}| ?[^\s\pL\pN]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
constexpr const char* other_kind =
    "it is not byte-level BPE with no normaliser and no added space, as GPT-2's and Llama 3's are";

}  // namespace

Tokenizer::Tokenizer(const Path& folder, std::size_t vocabulary) : pieces_(vocabulary) {
    if (!std::filesystem::exists(folder / "tokenizer.json") && std::filesystem::exists(folder / "vocab.json")) {
        read_older_files(folder);
        return;
    }
    with_file(folder / "tokenizer.json", [&](std::istream& file) {
        const Json json = Json::parse(file);
        const Json& model = json.at("model");
        if (!field(json, "normalizer", Json()).is_null() || field(model, "byte_fallback", false))
            throw std::runtime_error(other_kind);
        add_splitters(json.at("pre_tokenizer"));
        takes_whole_words_ = field(model, "ignore_merges", false);
        add_vocabulary(field<Spellings>(model, "vocab"));
        for (const Json& merge : model.at("merges")) {
            if (merge.is_string()) {
                add_merge(merge);
            } else {
                add_merge(merge.at(0), merge.at(1));
            }
        }
        for (const Json& token : json.at("added_tokens"))
            add_special(field<std::size_t>(token, "id"), field<std::string>(token, "content"));
        const Json after = field(json, "post_processor", Json::object());
        for (const Json& step : field(after, "processors", Json::array({after}))) {
            const Json parts = field(step, "single", Json::array());
            if (!parts.empty() && parts[0].contains("SpecialToken"))
                opening_.push_back(special(field<std::string>(parts[0]["SpecialToken"], "id")));
        }
    });
}

void Tokenizer::read_older_files(const Path& folder) {
    splitters_.emplace_back(usual_word);
    with_file(folder / "vocab.json", [&](std::istream& file) {
        add_vocabulary(Json::parse(file).get<Spellings>());
        for (const std::string& letter : letters()) {
            if (!tokens_.contains(letter)) throw std::runtime_error("it has no token for the byte \"" + letter + '"');
        }
    });
    if (const auto end = tokens_.find("<|endoftext|>"); end != tokens_.end()) added_.insert(*end);
    with_file(folder / "merges.txt", [&](std::istream& file) {
        for (std::string line; std::getline(file, line);) {
            const bool is_blank = line.find_first_not_of(" \t\r") == std::string::npos;
            if (!is_blank && line.find("#version") == std::string::npos) add_merge(line);
        }
        // A file that was cut at the end of a line shows only in this way.
        const std::size_t made = tokens_.size() - letters().size() - added_.size();
        if (merges_.size() < made) {
            throw std::runtime_error("it has " + std::to_string(merges_.size()) + " merges, and vocab.json needs " +
                                     std::to_string(made));
        }
    });
}

Tokenizer::Tokenizer(const Json& metadata) {
    const auto key = [](const char* name) { return std::string("tokenizer.ggml.") + name; };
    if (field<std::string>(metadata, key("model")) != "gpt2")
        throw std::runtime_error(std::string("its tokenizer: ") + other_kind);
    require<std::string>(metadata, key("pre"), {"gpt-2", "smollm", "llama-bpe"});
    const auto words = field<std::string>(metadata, key("pre"), "gpt-2");
    takes_whole_words_ = words == "llama-bpe";
    if (words == "smollm") splitters_.emplace_back(digit);
    splitters_.emplace_back(takes_whole_words_ ? llama_word : usual_word);

    const auto spellings = field<std::vector<std::string>>(metadata, key("tokens"));
    const auto kinds = field(metadata, key("token_type"), std::vector<int>());
    pieces_.resize(spellings.size());
    for (std::size_t token = 0; token < spellings.size(); ++token) {
        constexpr int control = 3;
        constexpr int user_defined = 4;
        add_vocabulary({{spellings[token], token}});
        if (token < kinds.size() && (kinds[token] == control || kinds[token] == user_defined))
            add_special(token, spellings[token]);
    }
    for (const std::string& merge : field<std::vector<std::string>>(metadata, key("merges"))) add_merge(merge);
    if (field(metadata, key("add_bos_token"), takes_whole_words_))
        opening_.push_back(static_cast<unsigned>(field<std::size_t>(metadata, key("bos_token_id"))));
}

void Tokenizer::add_splitters(const Json& step, int depth) {
    const auto type = step.is_null() ? "" : field<std::string>(step, "type");
    if (type == "Sequence" && depth == 0) {
        for (const Json& inner : step.at("pretokenizers")) add_splitters(inner, 1);
    } else if (type == "Digits") {
        splitters_.emplace_back(field(step, "individual_digits", false) ? digit : R"(\pN+)");
    } else if (type == "Split" && field<std::string>(step, "behavior") == "Isolated" && !field(step, "invert", false)) {
        splitters_.emplace_back(field<std::string>(step.at("pattern"), "Regex"));
    } else if (type != "ByteLevel" || field(step, "add_prefix_space", false)) {
        throw std::runtime_error(other_kind);
    } else if (field(step, "use_regex", true)) {
        splitters_.emplace_back(usual_word);
    }
}

void Tokenizer::add_special(std::size_t token, const std::string& text) {
    name_token(token, text);
    added_.emplace(text, token);
}

unsigned Tokenizer::special(const std::string& text) const {
    if (!added_.contains(text)) throw std::runtime_error("the tokenizer has no special token " + text);
    return added_.at(text);
}

void Tokenizer::name_token(std::size_t token, const std::string& bytes) {
    if (token >= pieces_.size()) {
        throw std::runtime_error("it has the token " + std::to_string(token) + ", and config.json has only " +
                                 std::to_string(pieces_.size()));
    }
    if (bytes.empty()) throw std::runtime_error("the token " + std::to_string(token) + " is empty");
    pieces_[token] = bytes;
}

void Tokenizer::add_vocabulary(const std::map<std::string, std::size_t>& spellings) {
    for (const auto& [spelling, token] : spellings) {
        name_token(token, bytes_of(spelling));
        tokens_.emplace(spelling, token);
    }
}

void Tokenizer::add_merge(const std::string& left, const std::string& right) {
    const auto token = [&](const std::string& spelling) {
        if (const auto found = tokens_.find(spelling); found != tokens_.end()) return found->second;
        throw std::runtime_error("merge " + std::to_string(merges_.size() + 1) + " needs \"" + spelling +
                                 "\", which is not in the vocabulary");
    };
    merges_.emplace(std::pair(token(left), token(right)), Merge{merges_.size(), token(left + right)});
}

void Tokenizer::add_merge(const std::string& both) {
    std::string left;
    std::string right;
    std::istringstream(both) >> left >> right;
    add_merge(left, right);
}

std::vector<unsigned> Tokenizer::encode(std::string_view text) const {
    std::vector<unsigned> tokens;
    while (!text.empty()) {
        std::size_t plain = 0;
        auto added = added_.end();
        for (; plain < text.size(); ++plain) {
            added = std::ranges::find_if(added_,
                [&](const auto& one) { return text.substr(plain).starts_with(one.first); });
            if (added != added_.end()) break;
        }
        encode_plain(text.substr(0, plain), tokens);
        if (added == added_.end()) break;
        tokens.push_back(added->second);
        text.remove_prefix(plain + added->first.size());
    }
    return tokens;
}

void Tokenizer::encode_plain(std::string_view text, std::vector<unsigned>& tokens) const {
    std::vector<std::string_view> words{text};
    for (const Splitter& splitter : splitters_) {
        for (const std::string_view part : std::exchange(words, {})) splitter.split(part, words);
    }
    for (const std::string_view word : words) encode_word(word, tokens);
}

// Merges neighbours, the pair of the lowest rank first, and of those the leftmost.
void Tokenizer::encode_word(std::string_view word, std::vector<unsigned>& tokens) const {
    std::map<std::size_t, unsigned> parts;  // by their first byte
    std::string spelling;
    for (const char byte : word) {
        const std::string& letter = letters()[static_cast<unsigned char>(byte)];
        if (!tokens_.contains(letter))
            throw std::runtime_error("the prompt: there is no token for its byte " + std::to_string(byte & 0xFF));
        parts.emplace(parts.size(), tokens_.at(letter));
        spelling += letter;
    }
    if (takes_whole_words_ && tokens_.contains(spelling)) return tokens.push_back(tokens_.at(spelling));
    const auto merge_at = [&](auto left) -> const Merge* {
        if (left == parts.end() || std::next(left) == parts.end()) return nullptr;
        const auto found = merges_.find({left->second, std::next(left)->second});
        return found == merges_.end() ? nullptr : &found->second;
    };

    using Offer = std::pair<std::size_t, std::size_t>;  // a rank and a place, which may go stale
    std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
    const auto offer = [&](auto left) {
        if (const Merge* merge = merge_at(left)) offers.emplace(merge->rank, left->first);
    };
    for (auto part = parts.begin(); part != parts.end(); ++part) offer(part);
    while (!offers.empty()) {
        const auto [rank, place] = offers.top();
        offers.pop();
        const auto left = parts.find(place);
        const Merge* merge = merge_at(left);
        if (merge == nullptr || merge->rank != rank) continue;
        left->second = merge->result;
        parts.erase(std::next(left));
        offer(left);
        if (left != parts.begin()) offer(std::prev(left));
    }
    for (const auto& [place, token] : parts) tokens.push_back(token);
}

}  // namespace models
