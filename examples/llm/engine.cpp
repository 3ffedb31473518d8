#include "llm/engine.hpp"

#include <numeric>

namespace llm {
namespace {

// Of prompts, in one step. More would keep the sequences that are decoding waiting.
constexpr std::size_t prefill_tokens = 512;

std::size_t pages_for(std::size_t tokens) { return (tokens + page_slots - 1) / page_slots; }

// Enough for the longest requests to run together.
std::vector<unsigned> all_pages(Settings& settings) {
    std::ranges::sort(settings.lengths, std::greater{});
    settings.lengths.resize(settings.places);
    std::vector<unsigned> pages(std::transform_reduce(settings.lengths.begin(), settings.lengths.end(), std::size_t{0},
        std::plus{}, pages_for));
    std::iota(pages.rbegin(), pages.rend(), 0U);
    return pages;
}

}  // namespace

Engine::Engine(const Source& source, const cubex::Stream& stream, Settings settings)
    : stream_(stream),
      sampling_(settings.sampling),
      last_tokens_(source.config.last_tokens),
      keeps_logits_(settings.keeps_logits),
      vocabulary_(source.config.vocabulary),
      table_width_(pages_for(std::ranges::max(settings.lengths))),
      free_pages_(all_pages(settings)),
      places_(settings.places),
      model_(source, stream, free_pages_.size(), settings.may_round),
      described_(stream.allocate<unsigned>(3 * prefill_tokens + places_.size() * (table_width_ + 7) + 1)),
      logits_(stream.allocate<float>(places_.size() * vocabulary_)),
      drawn_(stream.device().allocate_pinned<unsigned>(places_.size())) {}

void Engine::admit(Place& place, std::size_t index, const Request& request) {
    place.request = index;
    // The last token of a prompt must run, for its logits.
    const std::span known = std::span(request.tokens).first(request.tokens.size() - 1);
    place.cached.erase(std::ranges::mismatch(place.cached, known).in1, place.cached.end());
    const std::size_t wanted = pages_for(request.most_tokens);
    const auto move_last = [](std::vector<unsigned>& from, std::vector<unsigned>& to) {
        to.push_back(from.at(from.size() - 1));
        from.pop_back();
    };
    while (place.pages.size() > wanted) move_last(place.pages, free_pages_);
    while (place.pages.size() < wanted) move_last(free_pages_, place.pages);
}

void Engine::run(const cubex::Stream& stream, std::size_t tokens, std::size_t sequences) {
    std::size_t first = 0;
    const auto next = [&](std::size_t count) { return described_.view(std::exchange(first, first + count), count); };
    const Batch batch{next(tokens), next(tokens), next(tokens), next(sequences + 1), next(sequences),
        tensor(next(sequences * table_width_), {sequences, table_width_})};
    const auto logits = tensor(logits_.view(0, sequences * vocabulary_), {sequences, vocabulary_});
    model_.run(stream, batch, logits);
    cubex::ops::sample_tokens(stream, logits, tensor(next(2 * sequences), {sequences, 2}),
        described_.view(0, sequences), sampling_);
}

// A step that is ahead takes the tokens that the last one draws, which the host has yet to see.
std::vector<Engine::Place*> Engine::queue_step(std::span<const Request> requests, bool is_ahead) {
    std::vector<Place*> taken;
    // NOLINTNEXTLINE(readability-isolate-declaration)
    std::vector<unsigned> tokens, positions, slots, offsets{0}, lengths, pages, counters;
    std::size_t spare = prefill_tokens;
    for (Place& place : places_) {
        if (!place.request) continue;
        const std::vector<unsigned>& all = requests[*place.request].tokens;
        const std::size_t count = is_ahead ? 1 : std::min(all.size() - place.cached.size(), spare + 1);
        spare -= count - 1;
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t at = place.cached.size();
            tokens.push_back(place.cached.emplace_back(is_ahead ? 0 : all[at]));
            positions.push_back(static_cast<unsigned>(at));
            slots.push_back(static_cast<unsigned>(place.pages[at / page_slots] * page_slots + at % page_slots));
        }
        taken.push_back(&place);
        offsets.push_back(static_cast<unsigned>(tokens.size()));
        lengths.push_back(static_cast<unsigned>(place.cached.size()));
        pages.insert(pages.end(), place.pages.begin(), place.pages.end());
        pages.resize(taken.size() * table_width_);
        counters.insert(counters.end(), {lengths.back(), static_cast<unsigned>(*place.request)});
    }
    if (taken.empty()) return taken;

    std::vector<unsigned> all;
    for (const auto* part : {&tokens, &positions, &slots, &offsets, &lengths, &pages, &counters})
        all.insert(all.end(), part->begin(), part->end());
    const std::size_t kept = is_ahead ? tokens.size() : 0;
    stream_.write(described_.view(kept, all.size() - kept), std::span(all).subspan(kept));
    const auto work = [&](const cubex::Stream& stream) { run(stream, tokens.size(), taken.size()); };
    if (tokens.size() != taken.size()) {
        work(stream_);
    } else {
        if (!decoding_.contains(taken.size())) decoding_.emplace(taken.size(), stream_.device().record(work));
        stream_.replay(decoding_.at(taken.size()));
    }
    return taken;
}

// And those that follow it, for as long as all its sequences only decode. The device then never waits for the host.
void Engine::finish_step(std::span<Request> requests, std::span<Place* const> taken, const Listener& on_token) {
    const auto gains_token = [&](const Place* place) {
        return place->request && place->cached.size() >= requests[*place->request].tokens.size();
    };
    for (bool is_ahead = true; is_ahead;) {
        stream_.copy(described_.view(0, taken.size()), drawn_.view(0, taken.size()));
        const cubex::Event copied = stream_.event();
        is_ahead = !keeps_logits_ && std::ranges::all_of(taken, [&](const Place* place) {
            return gains_token(place) && place->cached.size() + 1 < requests[place->request.value()].most_tokens;
        });
        if (is_ahead) queue_step(requests, true);
        copied.synchronize();
        for (std::size_t row = 0; row < taken.size(); ++row) {
            Place& place = *taken[row];
            if (!gains_token(&place)) continue;
            const std::size_t index = place.request.value();
            Request& request = requests[index];
            request.tokens.push_back(drawn_[row]);
            if (is_ahead) place.cached.back() = drawn_[row];
            request.has_ended = last_tokens_.contains(drawn_[row]) || request.tokens.size() == request.most_tokens;
            if (request.has_ended) place.request.reset();
            on_token(index, logits_.view(row * vocabulary_, keeps_logits_ ? vocabulary_ : 0));
        }
    }
}

void Engine::serve(std::span<Request> requests, const Listener& on_token) {
    for (std::size_t waiting = 0;;) {
        for (Place& place : places_) {
            if (place.request || waiting == requests.size()) continue;
            admit(place, waiting, requests[waiting]);
            ++waiting;
        }
        const std::vector<Place*> taken = queue_step(requests, false);
        if (taken.empty()) return;
        finish_step(requests, taken, on_token);
    }
}

}  // namespace llm
