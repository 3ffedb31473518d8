#include "compile.hpp"

#include <atomic>
#include <sstream>
#include <thread>

#include "files.hpp"
#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "tools/host_compiler.hpp"
#include "tools/tools.hpp"

namespace cubex::detail::gen {
namespace {

struct Job {
    const Kernel* kernel;
    Image* image;
    std::exception_ptr failure = nullptr;
};

void gather(std::vector<Launcher>& launchers, std::vector<Job>& jobs) {
    for (Launcher& launcher : launchers) {
        for (Variant& variant : launcher.variants) {
            for (Image& image : variant.images) {
                if (image.code.empty()) jobs.push_back({&variant.kernel, &image});
            }
            gather(variant.steps, jobs);
        }
    }
}

std::string digest(std::string_view bytes) { return concat(std::hash<std::string_view>{}(bytes)); }

// An entry is its whole key, the notes, a zero, the code, and a digest of those three. One that collides or is damaged
// is made again.
void compile(Image& image, const std::filesystem::path& cache, const HostCompiler& host) {
    const bool cuda = image.target.is_cuda();
    const std::string compiler = cuda ? cuda_compiler_identity(image.source, image.target.text) : host.identity(image);
    const std::string key = concat(compiler, '\n', image.source, "\nentry 2\n");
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
    image.code = cuda ? compile_cuda(image.source, image.target.text, image.notes) : host.compile(image, staging);
    const std::string made = concat(image.notes, '\0', image.code);
    staging.write("entry", concat(key, made, '\n', digest(made)));
    staging.publish("entry", entry);
}

// Registers that do not fit go to the stack, and so does an array whose index is not a constant.
void refuse_spills(const Image& image) {
    std::istringstream notes(image.notes);
    for (std::string note; std::getline(notes, note);) {
        const bool spills = note.find(" bytes stack frame") != std::string::npos &&
                            note.find(" 0 bytes stack frame") == std::string::npos;
        if (spills || note.find("Performance Loss") != std::string::npos)
            throw UserError(concat("--no-spills is given, and for ", image.target.text, " ptxas says: ", note));
    }
}

}  // namespace

void compile_images(KernelSet& set, const Options& options) {
    std::vector<Job> jobs;
    gather(set.launchers, jobs);
    if (jobs.empty()) return;
    std::filesystem::create_directories(options.cache);
    const HostCompiler host(options.compiler, Staging(options.cache));

    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (std::size_t i = next++; i < jobs.size(); i = next++) {
            try {
                compile(*jobs[i].image, options.cache, host);
                if (options.refuses_spills) refuse_spills(*jobs[i].image);
            } catch (...) {
                jobs[i].failure = std::current_exception();
                next = jobs.size();
            }
        }
    };
    std::vector<std::jthread> pool(std::min<std::size_t>(options.jobs, jobs.size()));
    for (std::jthread& thread : pool) thread = std::jthread(work);
    pool.clear();

    for (const Job& job : jobs) {
        if (job.failure) in_kernel(job.kernel->name, [&] { std::rethrow_exception(job.failure); });
    }
}

}  // namespace cubex::detail::gen
