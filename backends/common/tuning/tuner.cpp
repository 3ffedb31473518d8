#include "common/tuning/tuner.hpp"

#include <algorithm>
#include <list>

#include "common/memory/overlap.hpp"
#include "common/memory/transfer.hpp"
#include "common/tuning/shape.hpp"

namespace cubex::detail {
namespace {

constexpr std::size_t least_runs = 3;
constexpr std::size_t most_runs = 15;
constexpr double enough_seconds = 0.02;
// A copy is as aligned as its original, up to this.
constexpr u64 kept_alignment = 256;

// A call on a stream of its own, whose outputs are copies of the caller's.
class Trial {
public:
    explicit Trial(const Call& call)
        : call_(call),
          stream_(
              call.state().device.streams.open(call.state().device.context->make_queue(), StreamState::Kind::trial)),
          work_(Internals::state(stream_)),
          arguments_(call.arguments.begin(), call.arguments.end()) {
        const std::span parameters = call.launcher.variants.front().parameters;
        std::vector<Argument*> inputs;
        std::map<u64, std::pair<Argument, const Argument*>> moved;  // by address: each output, and its copy
        for (std::size_t i = 0; i < arguments_.size(); ++i) {
            for (Argument& memory : own_memories(arguments_[i])) {
                if (memory.size == 0) continue;
                if (parameters[i].kind == Parameter::Kind::out) {
                    moved.insert({address_of(memory), {memory, &memory}});
                    move_to_copy(memory);
                } else {
                    inputs.push_back(&memory);
                }
            }
        }
        for (Argument* input : inputs) {
            const auto found = moved.find(address_of(*input));
            if (found == moved.end() || !same_elements(found->second.first, *input)) continue;
            input->allocation = found->second.second->allocation;
            input->offset = found->second.second->offset;
        }
    }

    // The median of a few runs, or nothing if the variant does not take the call.
    std::optional<double> seconds(const Variant& variant) const {
        // The first run also loads it.
        if (!run(variant)) return std::nullopt;
        std::vector<double> runs;
        for (double total = 0; runs.size() < least_runs || (runs.size() < most_runs && total < enough_seconds);)
            total += runs.emplace_back(run(variant).value_or(0));
        std::ranges::sort(runs);
        return runs[runs.size() / 2];
    }

private:
    struct Output {
        Region original;
        Hold copy;
        u64 offset;
    };

    // As memories_of, where a list is given items that may be changed.
    std::span<Argument> own_memories(Argument& argument) {
        if (argument.item_count == 0) return {&argument, 1};
        std::vector<Argument>& items = items_.emplace_back(argument.items, argument.items + argument.item_count);
        argument.items = items.data();
        return items;
    }

    void move_to_copy(Argument& output) {
        const Region original{output.allocation, output.offset, output.size * output.element_bytes};
        output.offset = address_of(original) % kept_alignment;
        outputs_.push_back({original, work_.allocate(output.offset + original.bytes, 1), output.offset});
        output.allocation = outputs_.back().copy.get();
    }

    std::optional<double> run(const Variant& variant) const {
        for (const Output& output : outputs_)
            copy(work_, output.original, {output.copy.get(), output.offset, output.original.bytes});
        Queue& queue = *work_.stream.queue;
        const SharedMark start = queue.mark(true);
        Objection object(false);
        if (attempt({stream_, call_.launcher, arguments_, call_.count, call_.dim}, variant, object) != Outcome::queued)
            return std::nullopt;
        const SharedMark end = queue.mark(true);
        stream_.synchronize();
        return end->seconds_since(*start);
    }

    const Call& call_;
    const Stream stream_;
    const Work work_;
    std::vector<Argument> arguments_;
    std::list<std::vector<Argument>> items_;
    std::vector<Output> outputs_;
};

struct Measured {
    Ranking ranking;
    bool lacked_memory = false;  // so that another run might find otherwise
};

Measured measure(const Call& call) {
    Ranking candidates;
    Objection object(false);
    for (const Variant& variant : call.launcher.variants) {
        const Image* image = nullptr;
        if (fits_device(call.adapter(), variant, image, object) &&
            fits_arguments(variant, call.arguments_for(variant), object))
            candidates.push_back(&variant);
    }
    Measured measured;
    if (candidates.size() < 2) return measured;

    const auto excuse = [&](const Error& error) {
        if (error.code() == ErrorCode::device_fault) throw error;
        measured.lacked_memory |= error.code() == ErrorCode::out_of_memory;
    };
    call.state().finish(true);
    std::multimap<double, const Variant*> times;
    try {
        const Trial trial(call);
        for (const Variant* variant : candidates) {
            try {
                if (const std::optional<double> seconds = trial.seconds(*variant)) times.emplace(*seconds, variant);
            } catch (const Error& error) {
                excuse(error);
            }
        }
    } catch (const Error& error) {
        excuse(error);
    }
    for (const auto& [seconds, variant] : times) measured.ranking.push_back(variant);
    return measured;
}

}  // namespace

const Ranking& ranking_for(const Call& call) {
    StreamState& stream = call.state();
    Rankings& rankings = stream.device.rankings;
    const Launcher& launcher = call.launcher;
    const Rankings::Key key{&launcher, shape_hash(call), stream.device.owner.tunes};
    if (const Ranking* known = rankings.find(key)) return *known;

    // The steps of a trial run under its lock, and use only what is known without it.
    const Rankings::Key untuned{key.launcher, key.shape, false};
    const auto embedded = [&]() -> const Ranking& {
        if (const Ranking* known = rankings.find(untuned)) return *known;
        return rankings.remember(untuned, rankings.embedded(launcher, shape_text(call), false).value_or(Ranking()));
    };
    if (!key.tunes || stream.kind == StreamState::Kind::trial) return embedded();

    const std::scoped_lock lock(rankings.measuring);
    if (const Ranking* known = rankings.find(key)) return *known;
    const std::string shape = shape_text(call);
    std::optional<Ranking> ranking = rankings.stored(launcher, shape);
    if (!ranking) ranking = rankings.embedded(launcher, shape, true);
    if (!ranking) {
        if (call.stage == Stage::check || Work(stream).keep != nullptr) return embedded();
        Measured measured = measure(call);
        if (!measured.lacked_memory && !measured.ranking.empty()) rankings.store(launcher, shape, measured.ranking);
        ranking = std::move(measured.ranking);
    }
    return rankings.remember(key, std::move(*ranking));
}

}  // namespace cubex::detail
