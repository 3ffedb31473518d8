#include "vulkan/commands/recording.hpp"

#include <utility>

namespace cubex::detail::vulkan {

struct Recording::Survey final : Commands {
    Survey(const Durations& known, Copier& copies) : durations(known), copier(copies) {}

    void dispatch(const Dispatch& work) override {
        is_known = is_known && durations.seconds(Durations::kind_of(work));
        overlaps = false;
    }
    void copy(Region source, Region destination) override {
        copier.suits(source, destination) ? copier.copy(*this, source, destination) : transfer();
    }
    void fill(Region /*destination*/, u32 /*word*/) override { transfer(); }
    void overlap_next() override { overlaps = true; }
    void transfer() { overlaps_transfers |= std::exchange(overlaps, false); }

    const Durations& durations;
    Copier& copier;
    bool is_known = true;
    bool overlaps = false;
    bool overlaps_transfers = false;
};

class Recording::Cutter final : public Commands {
public:
    Cutter(const Recording& recording, const Survey& survey) : recording_(recording), survey_(survey) {}

    void dispatch(const Dispatch& work) override {
        tape_for(survey_.durations.seconds(Durations::kind_of(work)).value_or(Budget::most_seconds)).dispatch(work);
    }
    void copy(Region source, Region destination) override {
        if (survey_.copier.suits(source, destination)) return survey_.copier.copy(*this, source, destination);
        tape_for(transfer_seconds(source.bytes)).copy(source, destination);
    }
    void fill(Region destination, u32 word) override {
        tape_for(transfer_seconds(destination.bytes)).fill(destination, word);
    }
    void overlap_next() override { overlaps_ = true; }

    void end_part() {
        parts.back().publish();
        recording_.device_.check(recording_.device_.vkEndCommandBuffer(parts.back().commands), "ending a graph");
        budget_ = {};
    }

    std::deque<Tape> parts;

private:
    Tape& tape_for(double seconds) {
        if (!budget_.has_room_for(seconds)) end_part();
        if (budget_.commands == 0) {
            parts.emplace_back(recording_.device_, recording_.mapped_).commands = recording_.pool_->allocate();
            recording_.pool_->begin(parts.back().commands, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
            parts.back().overlaps_transfers = survey_.overlaps_transfers;
        }
        if (std::exchange(overlaps_, false)) parts.back().overlap_next();
        budget_.spend(seconds);
        return parts.back();
    }

    const Recording& recording_;
    const Survey& survey_;
    Budget budget_;
    bool overlaps_ = false;
};

const std::deque<Tape>& Recording::parts(const Issue& commands, const Durations& durations, Copier& copier) const {
    if (!parts_.empty()) return parts_;
    Survey survey(durations, copier);
    commands(survey);
    if (!survey.is_known) return parts_;
    pool_ = std::make_unique<CommandPool>(device_);
    Cutter cutter(*this, survey);
    commands(cutter);
    cutter.end_part();
    parts_.swap(cutter.parts);
    return parts_;
}

}  // namespace cubex::detail::vulkan
