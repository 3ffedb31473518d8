#include "driver/compile.hpp"

#include <atomic>
#include <future>
#include <map>

#include <cubex/ir/digest.hpp>
#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "platform/files.hpp"
#include "platform/host_compiler.hpp"

namespace cubex::detail::gen {
namespace {

struct Job {
    const Kernel* kernel;
    Image* image;
    std::exception_ptr failure = nullptr;
};

std::string without(std::string text, const std::string& name) {
    for (std::size_t at = 0; (at = text.find(name, at)) != std::string::npos;) text.replace(at, name.size(), 1, '\0');
    return text;
}

// Steps often launch the same kernel. Only theirs share code, since a profiler then shows the first one's name for all.
std::vector<Job> distinct_images(KernelSet& set) {
    std::vector<Job> jobs;
    std::map<std::pair<const Toolchain*, std::string>, const Image*> seen;
    for_each_variant(set.launchers, [&](Variant& variant, bool is_step) {
        for (Image& image : variant.images) {
            if (is_step && !image.source.empty()) {
                const auto [at, is_new] =
                    seen.try_emplace({image.toolchain, without(image.source, image.entry)}, &image);
                if (!is_new) image.original = at->second;
            }
            if (image.original == nullptr) jobs.push_back({&variant.kernel, &image});
        }
    });
    return jobs;
}

std::string digest(std::string_view bytes) { return hexadecimal(Digest().add(bytes).value()); }

// An entry is its whole key, the notes, a zero, the code, and a digest of those three. One that collides or is damaged
// is made again.
void compile(Image& image, const std::filesystem::path& cache, const HostCompiler& host) {
    const std::string key = concat(image.toolchain->compiler_of(image, host), '\n', image.source, "\nentry 2\n");
    const std::filesystem::path entry = cache / digest(key);
    if (const std::optional<std::string> kept = read_file(entry); kept && kept->starts_with(key)) {
        const std::size_t end = kept->rfind('\n');
        const std::string made = kept->substr(key.size(), end - key.size());
        if (kept->substr(end + 1) == digest(made)) {
            image.notes = made.substr(0, made.find('\0'));
            image.code = made.substr(image.notes.size() + 1);
            return;
        }
    }
    const Staging staging(cache);
    image.toolchain->compile(image, host, staging);
    const std::string made = concat(image.notes, '\0', image.code);
    staging.write("entry", concat(key, made, '\n', digest(made)));
    staging.publish("entry", entry);
}

void refuse_spills(const Image& image) {
    const std::string loss = image.toolchain->costs_of(image).loss;
    if (!loss.empty())
        throw UserError(concat("--no-spills is given, and for ", image.toolchain->about.name, ' ', loss));
}

// Throws the failure of the first job that has one.
template <class Work> void run_all(std::vector<Job>& jobs, unsigned threads, const Work& work) {
    std::atomic<std::size_t> next = 0;
    const auto take_jobs = [&] {
        for (std::size_t i = next++; i < jobs.size(); i = next++) {
            try {
                work(*jobs[i].image);
            } catch (...) {
                jobs[i].failure = std::current_exception();
                next = jobs.size();
            }
        }
    };
    // Each waits for its thread as it goes.
    std::vector<std::future<void>> pool(std::min<std::size_t>(threads, jobs.size()));
    for (std::future<void>& thread : pool) thread = std::async(std::launch::async, take_jobs);
    pool.clear();
    for (const Job& job : jobs) {
        if (job.failure) in_kernel(job.kernel->name, [&] { std::rethrow_exception(job.failure); });
    }
}

}  // namespace

void compile_images(KernelSet& set, const Options& options) {
    std::vector<Job> jobs = distinct_images(set);
    std::erase_if(jobs, [](const Job& job) { return !job.image->code.empty(); });
    if (jobs.empty()) return;
    std::filesystem::create_directories(options.cache);
    const HostCompiler host(options.compiler, Staging(options.cache));
    run_all(jobs, options.jobs, [&](Image& image) {
        compile(image, options.cache, host);
        if (options.refuses_spills) refuse_spills(image);
    });
}

}  // namespace cubex::detail::gen
