// The choice that tuning makes and keeps, on a device whose clock the test sets.
#include <catch2/generators/catch_generators.hpp>
#include <cubex/ir/tuning.hpp>
#include <future>
#include <random>

#include "runtime/mocked/fake.hpp"
#include "support/cache.hpp"

using namespace test;

namespace {

const Parameter parameters[] = {{"y", Kind::out, 1, 4}};

// Each stands for one run of a program.
struct Run : Fake {
    explicit Run(bool tunes = true, const char* driver = "1.0") {
        gpu().properties.driver = driver;
        gpu().kernel = [this](const Dispatched& work) {
            if (work.variant == broken) throw Error(ErrorCode::invalid_argument, "too many registers");
            gpu().clock += work.variant == "slow" ? 3 : work.variant == "fast" ? 1 : 2;
        };
        device.set_tuning(tunes);
    }

    // The variant that a launch takes, with a star if it measured.
    std::string choice(std::size_t length = 1000) {
        gpu().dispatches.clear();
        launch(device.stream(), launcher, {argument(device.allocate<f32>(length).view())});
        return last().variant + (gpu().dispatches.size() > 1 ? "*" : "");
    }

    Variant variants[3] = {variant("slow", parameters), variant("fast", parameters), variant("fair", parameters)};
    Launcher launcher{"k", variants, 0xABC};
    std::string broken;
};

// As the first release writes it. Every later one must read it.
constexpr const char* version_1 =
    "cubex tuning 1\nk|0000000000000abc|fake Fake|1024/8 1x1x1|1.0|fast,fair,slow|685965a532246e51\n";

}  // namespace

TEST_CASE_METHOD(EmptyCache, "tuning is off unless asked for, and measures once for each bucket of shapes") {
    CHECK(Run(false).choice() == "slow");
    Run run;
    CHECK(run.choice(1008) == "fast*");
    CHECK(run.choice(1008) == "fast");
    CHECK(run.choice(528) == "fast");
    CHECK(run.choice(1007) == "fast*");
    CHECK(run.choice(5008) == "fast*");
    run.device.set_tuning(false);
    CHECK(run.choice(1008) == "slow");
}

TEST_CASE_METHOD(EmptyCache, "a candidate that fails is passed over") {
    Run run;
    run.broken = "fast";
    CHECK(run.choice() == "fair*");
}

TEST_CASE_METHOD(EmptyCache, "results last, for the same device, driver and kernels") {
    CHECK(Run().choice() == "fast*");
    CHECK(Run().choice() == "fast");
    CHECK(Run(true, "2.0").choice() == "fast*");
    Run other_device;
    other_device.gpu().name = "Another | device\n";
    CHECK(other_device.choice() == "fast*");
    Run other_kernels;
    other_kernels.launcher.digest = 1;
    CHECK(other_kernels.choice() == "fast*");
    CHECK(TuningFile(read_file(tuning)).rankings.size() == 4);
}

TEST_CASE_METHOD(EmptyCache, "version 1 of the file is written and read as it always was") {
    CHECK(Run().choice() == "fast*");
    CHECK(read_file(tuning) == version_1);
    const std::string text = version_1;
    write_file(tuning, "\xEF\xBB\xBF# saved elsewhere\r\n" + text.substr(0, text.size() - 1) + " \r\n\r\n");
    CHECK(Run().choice() == "fast");
}

TEST_CASE_METHOD(EmptyCache, "a damaged result is measured again") {
    const std::string text = version_1;
    for (std::size_t at = text.find('\n') + 1; at + 1 < text.size(); at += 3) {
        std::string flipped = text;
        flipped[at] ^= 1;
        for (const std::string& damaged : {text.substr(0, at), flipped}) {
            write_file(tuning, damaged);
            CHECK(Run().choice() == "fast*");
            const TuningFile mended(read_file(tuning));
            CHECK(mended.first_damaged_line == 0);
            CHECK(mended.rankings == TuningFile(text).rankings);
        }
    }
}

TEST_CASE_METHOD(EmptyCache, "storing a result keeps all else in the user's file, a link to it, and its permissions") {
    if (is_windows) SKIP("Windows has no such permissions, and makes a link only for a privileged user");
    namespace fs = std::filesystem;
    const std::string own = "\xEF\xBB\xBF# Measured in May\r\ncubex tuning 1\r\n\r\n  # on the large machine\r\n";
    const fs::path kept = folder / "in the sources.txt";
    write_file(kept, own + "a note with no mark");
    fs::permissions(kept, fs::perms::owner_read | fs::perms::owner_write);
    fs::create_symlink(kept.filename(), tuning);
    CHECK(Run().choice() == "fast*");
    CHECK(fs::is_symlink(tuning));
    CHECK(fs::status(kept).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
    CHECK(read_file(kept).starts_with(own + "# damaged: a note with no mark\r\nk|"));
    CHECK(Run().choice() == "fast");

    fs::remove(kept);
    CHECK(Run().choice() == "fast*");
    CHECK(read_file(kept) == version_1);
}

TEST_CASE_METHOD(EmptyCache, "a file that was saved as UTF-16 is not overwritten") {
    const std::string wide("\xFF\xFE#\0\n\0", 6);
    write_file(tuning, wide);
    CHECK(Run().choice() == "fast*");
    CHECK(read_file(tuning) == wide);
}

TEST_CASE_METHOD(EmptyCache, "a later version's file is neither used nor overwritten") {
    const std::string later = std::string(version_1).replace(13, 1, "2");
    write_file(tuning, later);
    CHECK(Run().choice() == "fast*");
    CHECK(read_file(tuning) == later);
}

TEST_CASE_METHOD(EmptyCache, "tuning works where nothing can be written") {
    // Permissions would not stop the superuser.
    write_file(folder / "file", "");
    const Setting unwritable("CUBEX_CACHE", text_of(folder / "file/cache"));
    Run run;
    CHECK(run.choice() == "fast*");
    CHECK(run.choice() == "fast");
}

constexpr int shapes_of_a_process = 16;

TEST_CASE("one process that tunes", "[.]") {
    Run run(true, std::to_string(std::random_device()()).c_str());
    for (int shape = 0; shape < shapes_of_a_process; ++shape) CHECK(run.choice(std::size_t{1} << shape) == "fast*");
}

TEST_CASE_METHOD(EmptyCache, "processes that tune at once lose no result") {
    std::array<std::future<int>, 4> processes;
    for (auto& process : processes) process = std::async(std::launch::async, status_of_case, "one process that tunes");
    for (auto& process : processes) CHECK(process.get() == 0);
    const TuningFile file(read_file(tuning));
    CHECK(file.first_damaged_line == 0);
    CHECK(file.rankings.size() == processes.size() * shapes_of_a_process);
}

TEST_CASE_METHOD(EmptyCache, "embedded results need no tuning, and are checked again only on a new driver") {
    const Tuned embedded[] = {{"fake Fake", "1024/8 1x1x1", "1.0", "gone,fair,slow"}};
    const auto choice = [&](bool tunes, const char* driver, std::size_t length = 1000) {
        Run run(tunes, driver);
        run.launcher.tuned = embedded;
        return run.choice(length);
    };
    CHECK(choice(false, "1.0") == "fair");
    CHECK(choice(false, "2.0") == "fair");
    CHECK(choice(false, "1.0", 5) == "slow");
    CHECK(choice(true, "1.0") == "fair");
    CHECK_FALSE(exists(tuning));
    CHECK(choice(true, "2.0") == "fast*");
}
