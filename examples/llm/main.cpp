// Chats with a model of the Llama family.
#include <chrono>
#include <iostream>

#include "llm/chat.hpp"
#include "llm/engine.hpp"
#include "models/record.hpp"
#include "options.hpp"

namespace {

constexpr const char* usage = R"(usage: llm [OPTIONS] MODEL [PROMPT...]

MODEL is a Hugging Face folder or a GGUF file. The prompts are answered together, and printed in order. With none, each
line of the input is a turn of one chat.

  --tokens N        the most tokens of an answer (default: 256)
  --context N       the most tokens of a prompt with its answer, or of a chat (default: 4096, or the model's limit)
  --batch N         the most prompts at once (default: 32)
  --system TEXT     the chat's first turn
  --template NAME   chatml, llama3, or none to continue plain text (default: auto)
  --precision NAME  f32, or bf16 for the KV cache and tensor cores (default: f32)
  --temperature T   samples, where 0 takes the likeliest token (default: 0)
  --top-k N, --top-p P, --min-p P, --seed N
  --ids FILE        writes a line of tokens for each answer, with its prompt
  --logits FILE     writes the logits of each new token, answer by answer, as raw f32)";

using Clock = std::chrono::steady_clock;

// Prints the answers in order. The first that has not ended is streamed, and the others wait their turn.
class Printer {
public:
    Printer(const Options& options, const llm::Source& source)
        : source_(source), ids_(options.text("--ids")), logits_(options.text("--logits")) {}

    void serve(llm::Engine& engine, std::span<llm::Request> requests) {
        std::vector<std::string> texts(requests.size());
        std::vector<std::vector<float>> logits(requests.size());
        std::size_t shown = 0;
        std::size_t made = 0;
        std::size_t early = 0;  // those that were made until every prompt had been read
        std::set<std::size_t> begun;
        const Clock::time_point start = Clock::now();
        Clock::time_point prefilled = start;
        engine.serve(requests, [&](std::size_t index, cubex::View<const float> row) {
            const unsigned token = requests[index].tokens.back();
            if (!source_.config.last_tokens.contains(token)) texts[index] += source_.tokenizer.decode(token);
            if (logits_.is_wanted()) std::ranges::copy(row.download(), std::back_inserter(logits[index]));
            ++made;
            if (begun.insert(index).second) std::tie(early, prefilled) = std::pair(made, Clock::now());
            for (; shown < requests.size(); ++shown) {
                std::cout << std::exchange(texts[shown], {}) << std::flush;
                if (!requests[shown].has_ended) break;
                std::cout << (shown + 1 < requests.size() ? "\n\n" : "\n") << std::flush;
                record(requests[shown].tokens, std::exchange(logits[shown], {}));
            }
        });
        using Seconds = std::chrono::duration<double>;
        std::cerr << made << " tokens in " << Seconds(Clock::now() - start).count() << " s";
        if (made > early) {
            std::cerr << ", and " << static_cast<double>(made - early) / Seconds(Clock::now() - prefilled).count()
                      << " a second once the prompts were read";
        }
        std::cerr << '\n';
    }

private:
    void record(const std::vector<unsigned>& tokens, const std::vector<float>& logits) {
        std::string line;
        for (const unsigned token : tokens) line += std::to_string(token) + ' ';
        line.back() = '\n';
        ids_.write(line);
        logits_.write({reinterpret_cast<const char*>(logits.data()), logits.size() * sizeof(float)});
    }

    const llm::Source& source_;
    models::Record ids_;
    models::Record logits_;
};

llm::Settings settings_of(const Options& options) {
    const std::string& precision = options.text("--precision");
    if (precision != "f32" && precision != "bf16")
        throw std::runtime_error("--precision takes f32 or bf16, and was given \"" + precision + '"');
    return {.lengths = {},
        .places = options.number<std::size_t>("--batch", 1, 1024),
        .may_round = precision == "bf16",
        .keeps_logits = !options.text("--logits").empty(),
        .sampling = {options.number<double>("--temperature", 0, 100), options.number<std::size_t>("--top-k", 0, 1024),
            options.number<double>("--top-p", 0, 1), options.number<double>("--min-p", 0, 1),
            options.number<unsigned>("--seed", 0, ~0U)}};
}

}  // namespace

int main(int argc, char** argv) try {
    const Options options(argc, argv,
        {{"--tokens", "256"}, {"--context", "4096"}, {"--batch", "32"}, {"--system", ""}, {"--template", "auto"},
            {"--precision", "f32"}, {"--temperature", "0"}, {"--top-k", "0"}, {"--top-p", "1"}, {"--min-p", "0"},
            {"--seed", "0"}, {"--ids", ""}, {"--logits", ""}},
        1, usage, true);
    llm::Settings settings = settings_of(options);
    const auto count = options.number<std::size_t>("--tokens", 1, 1 << 24);
    const auto wanted_context = options.number<std::size_t>("--context", 2, 1 << 24);
    llm::Source source = llm::read_source(options.operand(0));
    const std::size_t context = std::min(wanted_context, source.config.positions);
    const llm::Chat chat(source, options.text("--template"), options.text("--system"));
    if (const std::optional<unsigned> last = chat.last_token()) source.config.last_tokens.insert(*last);

    const auto request_for = [&](std::vector<unsigned> tokens, const std::string& question, const std::string& name) {
        chat.ask(tokens, question);
        if (tokens.empty()) throw std::runtime_error(name + " is empty");
        if (tokens.size() >= context) {
            throw std::runtime_error(name + " has " + std::to_string(tokens.size()) +
                                     " tokens, which leaves no room in " +
                                     (context < source.config.positions ? "the --context of " : "the model's ") +
                                     std::to_string(context));
        }
        const std::size_t most = std::min(tokens.size() + count, context);
        return llm::Request{std::move(tokens), most};
    };
    std::vector<llm::Request> requests;
    for (std::size_t i = 1; i < options.operand_count(); ++i) {
        requests.push_back(request_for(chat.opening(), options.operand(i), "prompt " + std::to_string(i)));
        settings.lengths.push_back(requests.back().most_tokens);
    }
    if (requests.empty()) settings.lengths = {context};
    settings.places = std::min(settings.places, settings.lengths.size());

    Printer printer(options, source);
    const cubex::Device device = cubex::Device::best();
    llm::Engine engine(source, device.stream(), settings);
    std::cerr << "on " << device.name() << '\n';
    if (!requests.empty()) {
        printer.serve(engine, requests);
        return 0;
    }
    std::vector<unsigned> history = chat.opening();
    for (std::string line; std::cerr << "> " && std::getline(std::cin, line);) {
        if (line.ends_with('\r')) line.pop_back();
        if (line.empty()) continue;
        llm::Request request = request_for(history, line, "the chat");
        printer.serve(engine, {&request, 1});
        history = std::move(request.tokens);
        if (source.config.last_tokens.contains(history.back())) history.pop_back();
        chat.end_turn(history);
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
