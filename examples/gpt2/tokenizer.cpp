#include "gpt2/tokenizer.hpp"

#include <queue>
#include <sstream>

#include "gpt2/files.hpp"
#include "gpt2/words.hpp"

namespace gpt2 {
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

}  // namespace

Tokenizer::Tokenizer(const Path& folder, std::size_t vocabulary) : pieces_(vocabulary) {
    using Spellings = std::map<std::string, std::size_t>;
    if (!std::filesystem::exists(folder / "tokenizer.json") && std::filesystem::exists(folder / "vocab.json")) {
        with_file(folder / "vocab.json",
            [&](std::istream& file) { add_vocabulary(Json::parse(file).get<Spellings>()); });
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
        return;
    }
    with_file(folder / "tokenizer.json", [&](std::istream& file) {
        const Json json = Json::parse(file);
        const Json& splitter = json.at("pre_tokenizer");
        if (field<std::string>(splitter, "type") != "ByteLevel" || field(splitter, "add_prefix_space", false) ||
            !json.value("normalizer", Json()).is_null())
            throw std::runtime_error("it is not GPT-2's kind: byte-level, with no normaliser and no added space");
        add_vocabulary(field<Spellings>(json.at("model"), "vocab"));
        for (const Json& merge : json.at("model").at("merges")) {
            if (merge.is_string()) {
                add_merge(merge);
            } else {
                add_merge(merge.at(0), merge.at(1));
            }
        }
        for (const Json& token : json.at("added_tokens")) {
            const auto id = field<std::size_t>(token, "id");
            name_token(id, field<std::string>(token, "content"));
            added_.emplace(pieces_[id], id);
        }
    });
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
    for (const std::string& letter : letters()) {
        if (!tokens_.contains(letter)) throw std::runtime_error("it has no token for the byte \"" + letter + '"');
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
        for (const std::string_view word : split_words(text.substr(0, plain))) encode_word(word, tokens);
        if (added == added_.end()) break;
        tokens.push_back(added->second);
        text.remove_prefix(plain + added->first.size());
    }
    return tokens;
}

// Merges neighbours, the pair of the lowest rank first, and of those the leftmost.
void Tokenizer::encode_word(std::string_view word, std::vector<unsigned>& tokens) const {
    std::map<std::size_t, unsigned> parts;  // by their first byte
    for (const char byte : word) parts.emplace(parts.size(), tokens_.at(letters()[static_cast<unsigned char>(byte)]));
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

}  // namespace gpt2
