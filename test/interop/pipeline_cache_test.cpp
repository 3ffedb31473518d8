// The pipelines that a Vulkan device leaves on disk.
#include "runtime/work.hpp"
#include "support/cache.hpp"

using namespace test;
namespace fs = std::filesystem;

namespace {

struct Pipelines : EmptyCache {
    Pipelines() {
        if (fresh_device().backend() != Backend::vulkan) SKIP("this is not a Vulkan device");
    }

    // As one run of a program, which has closed its device on return.
    static void run(bool warms = false) {
        {
            const Device device = fresh_device();
            if (warms) work::warm_up(device, "accumulate");
            Buffer<u32> y = device.upload<u32>({4});
            work::accumulate(device.stream(), y, y);
            CHECK(y.download() == Words{8});
        }
        fresh_device();
    }

    [[nodiscard]] std::vector<fs::path> files() const { return {fs::directory_iterator(folder / "pipelines"), {}}; }
};

}  // namespace

TEST_CASE_METHOD(Pipelines, "only the pipelines that are launched or warmed up are made") {
    run();
    CHECK(files().size() == 1);
    run(true);
    CHECK(files().size() == 3);
}

TEST_CASE_METHOD(Pipelines, "a sound pipeline file is kept, and any other is replaced") {
    run();
    const fs::path path = files().at(0);
    const std::string sound = read_file(path);
    const auto written = fs::last_write_time(path);
    run();
    CHECK(fs::last_write_time(path) == written);

    run(true);
    const std::string of_another = read_file(files()[files()[0] == path ? 1 : 0]);
    std::string flipped = sound;
    flipped.back() ^= 1;
    const std::string later = std::string(sound).replace(15, 1, "2");
    for (const std::string& damaged : {std::string(), sound.substr(0, sound.size() - 1), flipped, later, of_another}) {
        write_file(path, damaged);
        run();
        CHECK(read_file(path) != damaged);
    }
}

TEST_CASE_METHOD(Pipelines, "pipelines work where nothing can be written") {
    write_file(folder / "pipelines", "");
    run();
}
