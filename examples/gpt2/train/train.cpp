// Trains GPT-2 on a text.
#include <chrono>
#include <cmath>
#include <iomanip>
#include <random>

#include "gpt2/train/checkpoint.hpp"
#include "gpt2/train/passes.hpp"
#include "gpt2/train/ranks.hpp"
#include "models/record.hpp"
#include "models/tokenizer.hpp"
#include "options.hpp"

namespace gpt2 {
namespace {

namespace ops = cubex::ops;

constexpr const char* usage = R"(usage: gpt2_train [OPTIONS] FOLDER TEXT OUTPUT

Trains the Hugging Face GPT-2 in FOLDER on the file TEXT. OUTPUT is a folder for the checkpoint and for loss.svg.
If it has a checkpoint already, training goes on from there.

  --steps N        in all (default: 1000)
  --batch N        sequences in a step, over all the ranks (default: 8)
  --length N       tokens in a sequence (default: the model's most)
  --rate R         of AdamW (default: 0.0003)
  --warm-up N      the steps in which the rate rises to that (default: 20)
  --type T         of the products and the activations: bf16 or f32. The master weights are f32 (default: bf16)
  --start S        "folder" or "random": where the weights begin (default: folder)
  --seed N         of those weights and of the batches (default: 0)
  --save-every N   steps, and after the last (default: 200)
  --batches FILE   writes each sequence's tokens, and the next, as a line of JSON)";

struct Job {
    Job(const Options& options, const Config& config, std::size_t ranks)
        : steps(options.number<unsigned>("--steps", 1, 100'000'000)),
          batch(options.number<unsigned>("--batch", 1, 65536)),
          length(config.positions),
          rate(options.number<double>("--rate", 0, 1)),
          warm_up(options.number<unsigned>("--warm-up", 0, 100'000'000)),
          seed(options.number<unsigned>("--seed", 0, ~0U)),
          save_every(options.number<unsigned>("--save-every", 1, 100'000'000)),
          is_f32(options.choice("--type", {"bf16", "f32"}) == "f32"),
          starts_random(options.choice("--start", {"folder", "random"}) == "random"),
          output(options.operand(2)) {
        if (!options.text("--length").empty())
            length = options.number<std::size_t>("--length", 1, static_cast<unsigned>(length));
        if (batch % ranks != 0)
            throw std::runtime_error("--batch must be a multiple of the " + std::to_string(ranks) + " ranks");
    }

    unsigned steps;
    std::size_t batch, length;
    double rate;
    unsigned warm_up, seed, save_every;
    bool is_f32, starts_random;
    models::Path output;
};

std::vector<unsigned> read_tokens(const models::Path& path, const models::Tokenizer& tokenizer, std::size_t length) {
    return models::with_file(path, [&](std::istream& file) {
        std::string text(std::istreambuf_iterator<char>{file}, {});
        if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
        if (text.find('\0') != std::string::npos) throw std::runtime_error("it has a NUL byte: save it as UTF-8");
        std::vector<unsigned> tokens = tokenizer.encode(text);
        if (tokens.size() <= length) {
            throw std::runtime_error("it has " + std::to_string(tokens.size()) + " tokens, and needs more than the " +
                                     std::to_string(length) + " of --length");
        }
        return tokens;
    });
}

// A rank's sequences. The whole batch depends only on the seed and the step.
struct Batch {
    Batch(const std::vector<unsigned>& text, const Job& job, unsigned step, const Ranks& ranks,
        models::Record& record) {
        std::mt19937_64 random(std::uint64_t{job.seed} << 32U | step);
        for (std::size_t nth = 0; nth < job.batch; ++nth) {
            const auto own = std::span(text).subspan(random() % (text.size() - job.length), job.length + 1);
            if (record.is_wanted()) record.write(models::Json(std::vector(own.begin(), own.end())).dump() + '\n');
            if (nth % ranks.count != ranks.rank) continue;
            tokens.insert(tokens.end(), own.begin(), own.end() - 1);
            targets.insert(targets.end(), own.begin() + 1, own.end());
        }
    }

    std::vector<unsigned> tokens, targets;
};

void require_same_step(const Model& model, const Ranks& ranks) {
    const auto own = static_cast<float>(model.losses.size() % 4096);
    cubex::Buffer<float> sum = model.stream.upload(std::array{own});
    ranks.add_up(sum);
    if (sum.download()[0] != own * static_cast<float>(ranks.count))
        throw std::runtime_error("the ranks resume at different steps: they must all see one output folder");
}

template <class T>
void run_steps(Model& model, const std::vector<unsigned>& text, const Job& job, const Ranks& ranks,
    models::Record& record) {
    const cubex::Stream& stream = model.stream;
    cubex::View<T> working;
    if constexpr (std::is_same_v<T, float>) {
        working = model.weights;
    } else {
        working = stream.allocate<T>(model.weights.size()).view();
        ops::cast(stream, model.weights, working);
    }
    std::vector<ops::Parameter> parameters;
    for (const Slot& slot : model.slots) {
        parameters.push_back({slot.in(model.weights.view()), slot.in(model.gradients.view()),
            slot.in(model.means.view()), slot.in(model.squares.view())});
        if (!job.is_f32) parameters.back().copy = slot.in(working);
        parameters.back().decays = slot.shape.size() == 2;
    }
    const std::array<ops::Input, 1> gradients{model.gradients.view(0, model.weights.size())};
    Passes<T> passes(model, working, job.batch / ranks.count, job.length);
    cubex::Buffer<float> norm = stream.allocate<float>(1);
    const auto all_tokens = static_cast<double>(job.batch * job.length);

    for (auto step = static_cast<unsigned>(model.losses.size()) + 1; step <= job.steps; ++step) {
        const auto start = std::chrono::steady_clock::now();
        const Batch batch(text, job, step, ranks, record);
        passes.run(stream.upload(batch.tokens), stream.upload(batch.targets), 1 / all_tokens);
        ranks.add_up(model.gradients);
        ops::gradient_norm(stream, gradients, norm);
        const double rate = job.rate * std::min(1.0, step / std::max(1.0, 1.0 * job.warm_up));
        ops::adamw(stream, parameters, step, {.rate = rate, .betas = {0.9, 0.95}, .decay = 0.1, .norm = norm});

        const float size = norm.download()[0];
        const double loss = model.gradients.view(model.weights.size(), 1).download()[0] / all_tokens;
        if (!std::isfinite(loss + size))
            throw std::runtime_error("the loss or its gradient is not finite in step " + std::to_string(step) +
                                     ". Try a lower --rate");
        model.losses.push_back(static_cast<float>(loss));
        const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
        if (ranks.rank != 0) continue;
        std::cout << std::fixed << "step " << step << " of " << job.steps << ": loss " << std::setprecision(5) << loss
                  << ", gradient norm " << std::setprecision(3) << size << ", " << std::setprecision(2)
                  << 1e3 * time.count() << " ms, " << std::lround(all_tokens / time.count()) << " tokens a second\n"
                  << std::flush;
        if (step % job.save_every == 0 || step == job.steps) save_checkpoint(job.output, model);
    }
}

}  // namespace

void train(int argc, char** argv, const Ranks& ranks) {
    const Options options(argc, argv,
        {{"--steps", "1000"}, {"--batch", "8"}, {"--length", ""}, {"--rate", "0.0003"}, {"--warm-up", "20"},
            {"--type", "bf16"}, {"--start", "folder"}, {"--seed", "0"}, {"--save-every", "200"}, {"--batches", ""}},
        3, usage);
    const models::Path folder = options.operand(0);
    const Config config = read_config(folder);
    const Job job(options, config, ranks.count);
    const std::vector<unsigned> text = read_tokens(options.operand(1), models::Tokenizer(folder, config.vocabulary),
        job.length);

    Model model(config, ranks.device.stream());
    if (!resume(job.output, folder, model)) {
        if (job.starts_random)
            model.randomise(job.seed);
        else
            model.load(models::read_safetensors(folder));
        if (ranks.rank == 0) begin_folder(job.output, folder);
    }
    require_same_step(model, ranks);
    if (ranks.rank == 0) {
        std::cerr << text.size() << " tokens and " << model.losses.size() << " steps done, on " << ranks.device.name();
        if (!ranks.link.empty()) std::cerr << ", rank 0 of " << ranks.count << " over " << ranks.link;
        std::cerr << '\n';
    }
    models::Record record(ranks.rank == 0 ? options.text("--batches") : "");
    for (unsigned step = 1; record.is_wanted() && step <= model.losses.size(); ++step)
        const Batch earlier(text, job, step, ranks, record);
    (job.is_f32 ? run_steps<float> : run_steps<cubex::bf16>)(model, text, job, ranks, record);
}

}  // namespace gpt2
