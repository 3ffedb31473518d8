#include "llm/chat.hpp"

namespace llm {
namespace {

// The words that a ChatML template gives a chat that has no system turn.
std::string usual_system_turn(const std::string& text) {
    const std::string start = "<|im_start|>system\n";
    const std::size_t first = text.find(start);
    if (first == std::string::npos) return "";
    const std::string rest = text.substr(first + start.size());
    const std::string words = rest.substr(0, rest.find("<|im_end|>"));
    return words.find_first_of("{+") == std::string::npos ? words : "";
}

}  // namespace

Chat::Chat(const Source& source, std::string style, const std::string& system)
    : tokenizer_(source.tokenizer), opening_(tokenizer_.opening()) {
    const std::string& own = source.config.chat_template;
    if (style == "auto") {
        const auto has = [&](const char* token) { return own.find(token) != std::string::npos; };
        style = has("<|im_start|>") ? "chatml" : (has("<|start_header_id|>") ? "llama3" : "none");
        if (style == "none" && !own.empty())
            throw std::runtime_error("the model's chat template is neither ChatML nor Llama 3's. Pass --template");
    }
    if (style != "none" && style != "chatml" && style != "llama3")
        throw std::runtime_error("--template takes auto, chatml, llama3 or none, and was given \"" + style + '"');
    if (style == "none") {
        if (!system.empty()) throw std::runtime_error("--system needs a chat template");
        return;
    }
    is_chatml_ = style == "chatml";
    end_ = tokenizer_.special(is_chatml_ ? "<|im_end|>" : "<|eot_id|>");
    if (const std::string words = system.empty() ? usual_system_turn(own) : system; !words.empty()) {
        begin_turn(opening_, "system", words);
        end_turn(opening_);
    }
}

void Chat::begin_turn(std::vector<unsigned>& tokens, const std::string& role, const std::string& text) const {
    tokens.push_back(tokenizer_.special(is_chatml_ ? "<|im_start|>" : "<|start_header_id|>"));
    if (is_chatml_) return tokenizer_.encode_plain(role + '\n' + text, tokens);
    tokenizer_.encode_plain(role, tokens);
    tokens.push_back(tokenizer_.special("<|end_header_id|>"));
    tokenizer_.encode_plain("\n\n" + text, tokens);
}

void Chat::end_turn(std::vector<unsigned>& tokens) const {
    if (end_) tokens.push_back(*end_);
    if (is_chatml_) tokenizer_.encode_plain("\n", tokens);
}

void Chat::ask(std::vector<unsigned>& tokens, const std::string& question) const {
    if (!end_) {
        const std::vector<unsigned> text = tokenizer_.encode(question);
        tokens.insert(tokens.end(), text.begin(), text.end());
        return;
    }
    begin_turn(tokens, "user", question);
    end_turn(tokens);
    begin_turn(tokens, "assistant", "");
}

}  // namespace llm
