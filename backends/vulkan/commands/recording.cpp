#include "vulkan/commands/recording.hpp"

namespace cubex::detail::vulkan {
namespace {

struct Survey final : Commands {
    explicit Survey(const Durations& known) : durations(known) {}

    void dispatch(const Dispatch& work) override { is_known = is_known && durations.seconds(Durations::kind_of(work)); }
    void copy(Region /*source*/, Region /*destination*/) override {}
    void fill(Region /*destination*/, u32 /*word*/) override {}

    const Durations& durations;
    bool is_known = true;
};

}  // namespace

class Recording::Cutter final : public Commands {
public:
    Cutter(const Recording& recording, const Durations& durations) : recording_(recording), durations_(durations) {}

    void dispatch(const Dispatch& work) override {
        tape_for(durations_.seconds(Durations::kind_of(work)).value_or(Budget::most_seconds)).dispatch(work);
    }
    void copy(Region source, Region destination) override {
        tape_for(transfer_seconds(source.bytes)).copy(source, destination);
    }
    void fill(Region destination, u32 word) override {
        tape_for(transfer_seconds(destination.bytes)).fill(destination, word);
    }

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
        }
        budget_.spend(seconds);
        return parts.back();
    }

    const Recording& recording_;
    const Durations& durations_;
    Budget budget_;
};

const std::deque<Tape>& Recording::parts(const Issue& commands, const Durations& durations) const {
    if (!parts_.empty()) return parts_;
    Survey survey(durations);
    commands(survey);
    if (!survey.is_known) return parts_;
    pool_ = std::make_unique<CommandPool>(device_);
    Cutter cutter(*this, durations);
    commands(cutter);
    cutter.end_part();
    parts_.swap(cutter.parts);
    return parts_;
}

}  // namespace cubex::detail::vulkan
