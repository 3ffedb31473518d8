// Continuous batching. Each step takes a token of every sequence that is decoding, and as much of the new prompts as
// fits beside those. A request that ends gives its place to the next one at once.
#pragma once
#include <functional>

#include "llm/model.hpp"

namespace llm {

struct Request {
    std::vector<unsigned> tokens;  ///< the prompt, to which the answer is added
    std::size_t most_tokens;       ///< in all
    bool has_ended = false;
};

struct Settings {
    std::vector<std::size_t> lengths;  ///< the `most_tokens` of all the requests that might run together
    std::size_t places;                ///< how many do
    bool may_round;
    bool keeps_logits;  ///< until a listener has had them. Otherwise the next step starts before a token is read
    cubex::ops::SamplingOptions sampling;
};

class Engine {
public:
    Engine(const Source& source, const cubex::Stream& stream, Settings settings);

    /// Runs them to their ends. It calls `on_token(index, logits)` whenever one has grown.
    using Listener = std::function<void(std::size_t, cubex::View<const float>)>;
    void serve(std::span<Request> requests, const Listener& on_token);

private:
    // A place keeps its pages after its request, so that the next turn of a chat finds its start in the cache.
    struct Place {
        std::optional<std::size_t> request;
        std::vector<unsigned> cached;
        std::vector<unsigned> pages;
    };

    void admit(Place& place, std::size_t index, const Request& request);
    std::vector<Place*> queue_step(std::span<const Request> requests, bool is_ahead);
    void finish_step(std::span<Request> requests, std::span<Place* const> taken, const Listener& on_token);
    void run(const cubex::Stream& stream, std::size_t tokens, std::size_t sequences);

    cubex::Stream stream_;
    cubex::ops::SamplingOptions sampling_;
    std::set<std::size_t> last_tokens_;
    bool keeps_logits_;
    std::size_t vocabulary_;
    std::size_t table_width_;
    std::vector<unsigned> free_pages_;
    std::vector<Place> places_;
    Model model_;
    // The parts of a Batch, one after another, and then the counters of its draws. Those replace its first tokens.
    cubex::Buffer<unsigned> described_;
    cubex::Buffer<float> logits_;
    cubex::PinnedBuffer<unsigned> drawn_;
    std::map<std::size_t, cubex::Graph> decoding_;  // by the number of sequences
};

}  // namespace llm
