// The turns of a chat as tokens. What a user types is never a special token.
#pragma once
#include "llm/source.hpp"

namespace llm {

class Chat {
public:
    /// `style` is chatml, llama3, none, or auto for what the model's own template resembles.
    Chat(const Source& source, std::string style, const std::string& system);

    /// What stands before the first question.
    [[nodiscard]] const std::vector<unsigned>& opening() const { return opening_; }
    /// Appends a question, and the start of its answer.
    void ask(std::vector<unsigned>& tokens, const std::string& question) const;
    /// Appends what follows an answer.
    void end_turn(std::vector<unsigned>& tokens) const;
    [[nodiscard]] std::optional<unsigned> last_token() const { return end_; }

private:
    void begin_turn(std::vector<unsigned>& tokens, const std::string& role, const std::string& text) const;

    const models::Tokenizer& tokenizer_;
    bool is_chatml_ = false;
    std::optional<unsigned> end_;  // of a turn; none for plain text
    std::vector<unsigned> opening_;
};

}  // namespace llm
