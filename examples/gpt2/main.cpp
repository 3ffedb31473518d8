// Continues a text with GPT-2.
#include <chrono>
#include <iostream>

#include "gpt2/contract.hpp"
#include "gpt2/generation.hpp"
#include "models/record.hpp"
#include "models/tokenizer.hpp"
#include "options.hpp"

namespace {

constexpr const char* usage = R"(usage: gpt2 [OPTIONS] FOLDER PROMPT

FOLDER is a Hugging Face GPT-2, with config.json, model.safetensors and tokenizer.json.

  --tokens N        the most tokens to add (default: 50)
  --temperature T   samples, where 0 takes the likeliest token (default: 0)
  --seed N          of the sampling (default: 0)
  --ids FILE        writes the number of each token, the prompt's too, one to a line
  --logits FILE     writes the logits of each new token, as raw f32)";

std::vector<unsigned> encode_prompt(const std::string& text, const models::Tokenizer& tokenizer,
    const gpt2::Config& config, std::size_t count) {
    std::vector<unsigned> prompt = tokenizer.encode(text);
    if (prompt.empty()) {
        if (config.first_token >= config.vocabulary)
            throw std::runtime_error("the prompt is empty, and config.json has no \"bos_token_id\" in its vocabulary");
        prompt.push_back(static_cast<unsigned>(config.first_token));
    }
    const std::size_t room = std::min<std::size_t>(config.positions, gpt2::most_positions);
    if (prompt.size() + count > room) {
        throw std::runtime_error("the prompt has " + std::to_string(prompt.size()) + " tokens and --tokens adds " +
                                 std::to_string(count) + ", but the model takes " + std::to_string(room));
    }
    return prompt;
}

}  // namespace

int main(int argc, char** argv) try {
    const Options options(
        argc,
        argv,
        {{"--tokens", "50"}, {"--temperature", "0"}, {"--seed", "0"}, {"--ids", ""}, {"--logits", ""}},
        2,
        usage);
    const auto count = options.number<unsigned>("--tokens", 1, gpt2::most_positions);
    const gpt2::Sampling sampling{options.number<float>("--temperature", 0, 100),
        options.number<unsigned>("--seed", 0, ~0U)};
    const std::filesystem::path folder = options.operand(0);
    const gpt2::Config config = gpt2::read_config(folder);
    const models::Tokenizer tokenizer(folder, config.vocabulary);
    const std::vector<unsigned> prompt = encode_prompt(options.operand(1), tokenizer, config, count);

    const cubex::Device device = cubex::Device::best();
    const gpt2::Weights weights = gpt2::read_weights(folder, config, device.stream());
    models::Record ids(options.text("--ids"));
    models::Record logits(options.text("--logits"));
    for (const unsigned token : prompt) ids.write(std::to_string(token) + '\n');
    std::cout << options.operand(1) << std::flush;

    device.synchronize();
    const auto start = std::chrono::steady_clock::now();
    gpt2::Generation generation(device.stream(), config, weights, prompt, count, sampling);
    unsigned made = 0;
    while (made < count) {
        const unsigned token = generation.next();
        ++made;
        ids.write(std::to_string(token) + '\n');
        if (logits.is_wanted()) {
            const std::vector<float> row = generation.logits();
            logits.write({reinterpret_cast<const char*>(row.data()), row.size() * sizeof(float)});
        }
        if (token == config.last_token) break;
        std::cout << tokenizer.decode(token) << std::flush;
    }
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    std::cout << '\n';
    std::cerr << made << " tokens at " << made / time.count() << " a second, with the prompt, on " << device.name()
              << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
