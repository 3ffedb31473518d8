#include "gpt2/train/checkpoint.hpp"

#include <regex>

#include "gpt2/train/plot.hpp"
#include "models/replace.hpp"

namespace gpt2 {
namespace {

using namespace models;
namespace fs = std::filesystem;

constexpr const char* version = "1";
constexpr const char* copied[] = {"config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json",
    "vocab.json", "merges.txt"};

Path optimizer_file(const Path& folder, const std::string& step) {
    return folder / ("optimizer-" + step + ".safetensors");
}

void add_slots(std::vector<Saved>& all, const Model& model, const cubex::Buffer<float>& from, const char* suffix) {
    for (const Slot& slot : model.slots)
        all.push_back({slot.name + suffix, slot.shape, [&] { return slot.in(from.view()).download(); }});
}

}  // namespace

bool resume(const Path& folder, const Path& source, Model& model) {
    const auto refuse = [&](const std::string& why) {
        throw std::runtime_error(folder.string() + " holds " + why + ", so name another folder");
    };
    for (const char* name : copied) {
        if (!fs::exists(folder / name)) continue;
        if (!fs::exists(source / name) || read_text(folder / name) != read_text(source / name))
            refuse("another " + std::string(name) + " than " + source.string());
    }
    if (fs::exists(folder / "pytorch_model.bin")) refuse("a model that was not trained here");
    const Path file = folder / "model.safetensors";
    if (!fs::exists(file) && !fs::exists(folder / "model.safetensors.index.json")) return false;
    const Tensors weights = read_safetensors(folder);
    const auto found = field<std::string>(weights.metadata, "cubex_checkpoint", "");
    if (found.empty()) refuse("a model that was not trained here");
    const auto step = field<std::string>(weights.metadata, "step", "");
    if (found != version || !std::regex_match(step, std::regex("[0-9]{1,9}")))
        throw std::runtime_error(file.string() + " is not a checkpoint of version " + version);
    model.load(weights);
    const Tensors state = read_safetensors_file(optimizer_file(folder, step));
    for (const Slot& slot : model.slots) {
        model.stream.write(slot.in(model.means.view()), read_floats(state.get(slot.name + ".exp_avg", slot.shape)));
        model.stream.write(slot.in(model.squares.view()),
            read_floats(state.get(slot.name + ".exp_avg_sq", slot.shape)));
    }
    model.losses = read_floats(state.get("losses", {std::stoul(step)}));
    return true;
}

void begin_folder(const Path& folder, const Path& source) {
    fs::create_directories(folder);
    for (const char* name : copied) {
        if (fs::exists(source / name))
            replace_file(folder / name, [&](std::ostream& to) { to << read_text(source / name); });
    }
}

void save_checkpoint(const Path& folder, const Model& model) {
    const std::string step = std::to_string(model.losses.size());
    const Json metadata{{"format", "pt"}, {"cubex_checkpoint", version}, {"step", step}};
    std::vector<Saved> state{{"losses", {model.losses.size()}, [&] { return model.losses; }}};
    add_slots(state, model, model.means, ".exp_avg");
    add_slots(state, model, model.squares, ".exp_avg_sq");
    write_safetensors(optimizer_file(folder, step), state, metadata);
    std::vector<Saved> weights;
    add_slots(weights, model, model.weights, "");
    write_safetensors(folder / "model.safetensors", weights, metadata);

    const std::regex of_optimizer(R"(optimizer-[0-9]+\.safetensors(\.partial)?)");
    for (const Path& path : fs::directory_iterator(folder)) {
        if (path != optimizer_file(folder, step) && std::regex_match(path.filename().string(), of_optimizer))
            fs::remove(path);
    }
    replace_file(folder / "loss.svg", [&](std::ostream& to) { plot_losses(to, model.losses); });
}

}  // namespace gpt2
