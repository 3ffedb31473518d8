// A graph is a list of commands, the memory that they use, and perhaps the driver's own form of them.
#include <set>
#include <variant>

#include "common/process_exit.hpp"
#include "common/streams/hazards.hpp"
#include "common/streams/recording_queue.hpp"
#include "common/streams/work.hpp"

namespace cubex {
namespace detail {
namespace recorded {

struct Kernel {
    const Program* program;
    const char* name;
    Triple count;
    Triple dim;
    std::vector<std::byte> block;
    u32 shared_bytes;
    std::vector<Touch> touches;

    void issue(Commands& to) const { to.dispatch({*program, name, count, dim, block, shared_bytes, touches}); }
};

struct Copy {
    Region source;
    Region destination;

    void issue(Commands& to) const { to.copy(source, destination); }
};

struct Fill {
    Region destination;
    u32 word;

    void issue(Commands& to) const { to.fill(destination, word); }
};

struct Command {
    std::variant<Kernel, Copy, Fill> work;
    bool overlaps;  // as Commands::overlap_next says
};

// Keeps the replays of one graph apart, since they share its scratch memory.
struct Turn {
    std::mutex mutex;
    std::shared_ptr<StreamState> last_stream;
};

}  // namespace recorded

struct GraphState {
    explicit GraphState(const Device& owner) : device(Internals::state(owner).open()), keep(owner) {}

    void issue(Commands& to) const {
        for (const recorded::Command& command : commands) {
            if (command.overlaps) to.overlap_next();
            std::visit([&](const auto& each) { each.issue(to); }, command.work);
        }
    }

    OpenDevice& device;
    Keep keep;
    std::vector<recorded::Command> commands;
    std::vector<const char*> last_kernels;
    Hold recording;

    std::set<std::shared_ptr<recorded::Turn>> turns{
        std::make_shared<recorded::Turn>()};  // its own, and those of the graphs inside it
};

namespace {

class GraphQueue final : public RecordingQueue {
public:
    explicit GraphQueue(GraphState& graph) : graph_(&graph) {}

    void end() { graph_ = nullptr; }
    void include(const GraphState& inner) {
        const std::scoped_lock lock(mutex_);
        graph().turns.insert(inner.turns.begin(), inner.turns.end());
        graph().keep.add_written(inner.keep);
    }

private:
    GraphState& graph() {
        if (graph_ == nullptr) fail(ErrorCode::invalid_argument, {"the stream of a graph is used after its recording"});
        return *graph_;
    }
    template <class Kind> void add(Kind command, std::span<const Touch> touches) {
        const std::scoped_lock lock(mutex_);
        graph().commands.push_back({std::move(command), hazards_.admit(touches)});
    }

    Keep* keep() override { return &graph().keep; }
    void dispatch(const Dispatch& work) override {
        add(recorded::Kernel{&work.program,
                             work.name,
                             work.count,
                             work.dim,
                             {work.block.begin(), work.block.end()},
                             work.shared_bytes,
                             {work.touches.begin(), work.touches.end()}},
            work.touches);
    }
    void copy(Region source, Region destination) override {
        Touches touches;
        touches.read(source);
        touches.write(destination);
        add(recorded::Copy{source, destination}, touches.all);
    }
    void fill(Region destination, u32 word) override {
        Touches touches;
        touches.write(destination);
        add(recorded::Fill{destination, word}, touches.all);
    }

    std::mutex mutex_;
    Hazards hazards_;
    std::atomic<GraphState*> graph_;
};

// As many as a fault would name, in order.
std::vector<const char*> last_kernels(const std::vector<recorded::Command>& commands) {
    std::vector<const char*> names;
    for (auto command = commands.rbegin(); command != commands.rend() && names.size() < RecentKernels::count;
         ++command) {
        const auto* const kernel = std::get_if<recorded::Kernel>(&command->work);
        if (kernel != nullptr && (names.empty() || names.front() != kernel->name))
            names.insert(names.begin(), kernel->name);
    }
    return names;
}

}  // namespace
}  // namespace detail

Graph Device::record_call(const void* body, void (*call)(const void*, const Stream&)) const {
    detail::OpenDevice& device = state_->open();
    Graph graph;
    graph.state_ = detail::unless_exiting(new detail::GraphState(*this));
    detail::GraphState& state = *graph.state_;
    {
        const auto queue = std::make_shared<detail::GraphQueue>(state);
        // The body may have kept a copy of the stream, and may throw.
        const std::unique_ptr<detail::GraphQueue, void (*)(detail::GraphQueue*)> ending(queue.get(), [](auto* open) {
            open->end();
        });
        const detail::OpenRecording recording(state.keep);
        call(body, device.streams.open(queue, detail::StreamState::Kind::graph));
    }
    state.last_kernels = detail::last_kernels(state.commands);
    if (state.commands.empty()) return graph;
    if (auto recording = device.context->record([&](detail::Commands& to) { state.issue(to); }))
        state.recording = device.pool.enrol(std::move(recording), 0);
    return graph;
}

void Stream::replay(const Graph& graph) const {
    if (!graph.state_) return;
    detail::GraphState& state = *graph.state_;
    detail::OpenDevice& device = state_->device;
    if (&state.device != &device) {
        detail::fail(ErrorCode::invalid_argument,
                     {"cannot replay a graph of ", state.device.adapter.label(), " on ", device.adapter.label()});
    }
    const detail::Work work(*state_);
    for (const auto& [allocation, hold] : state.keep.held()) work.use(allocation);
    // Within another recording, it is only more commands.
    if (state_->kind == detail::StreamState::Kind::graph)
        static_cast<detail::GraphQueue&>(*state_->queue).include(state);
    state_->answers_for_shared_log = true;
    if (work.keep != nullptr) return state.issue(*state_->queue);

    const detail::Allocation* const recording = state.recording.get();
    work.use(recording);
    for (const char* name : state.last_kernels) device.recent.add(name);
    std::vector<std::unique_lock<std::mutex>> locks;
    locks.reserve(state.turns.size());
    for (const auto& turn : state.turns) locks.emplace_back(turn->mutex);
    work.run("graph", "replay", 0, [&](detail::Queue& queue) {
        for (const auto& turn : state.turns) {
            if (turn->last_stream.get() == state_.get()) continue;
            if (turn->last_stream) queue.wait(*turn->last_stream->queue->mark(false));
            turn->last_stream = state_->shared_from_this();
        }
        const auto log_lock = device.shared_log->hold();
        if (recording == nullptr) return state.issue(queue);
        queue.replay(*recording, [&](detail::Commands& to) { state.issue(to); });
    });
}

}  // namespace cubex
