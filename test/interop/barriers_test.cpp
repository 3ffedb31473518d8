// Which barriers a Vulkan graph has. The validation layer cannot see what a kernel reaches by device addresses.
#include <functional>

#include "interop/vulkan_spy.hpp"

using namespace test;

namespace {

struct Spied : OnDevice {
    // A graph becomes command buffers once the times of its launches are known.
    std::string commands_of(const std::function<void(const Stream&)>& body) const {
        const Graph graph = spied.record(body);
        std::string last;
        for (int replay = 0; replay < 4; ++replay) {
            spy::commands.clear();
            spied.stream().replay(graph);
            if (!spy::commands.empty()) last = spy::commands;
            spied.synchronize();
        }
        return last;
    }

    Device spied = spy::on(device);
    Buffer<u32> x = spied.upload(Words(8));
    Buffer<u32> y = spied.upload(Words(8));
    Buffer<u32> z = spied.upload(Words(8));
};

}  // namespace

TEST_CASE_METHOD(Spied, "a graph has barriers only between launches that conflict") {
    CHECK(commands_of([&](const Stream& s) {
              work::accumulate(s, x, y);
              work::accumulate(s, x, z);
              work::add(s, x, 0);  // a write after a read
              work::add(s, y, 0);
              work::accumulate(s, y, z);  // a read after a write
              work::add(s, z, 0);         // a write after a write
          }) == "|kk:kk:k:k");
    CHECK(commands_of([&](const Stream& s) {
              for (const std::size_t first : {0U, 4U, 2U, 6U, 5U}) work::add(s, x.view(first, 2), 0);
          }) == "|kkkk:k");
}

TEST_CASE_METHOD(Spied, "a barrier holds back the copies and fills that overlap the launch after it") {
    CHECK(commands_of([&](const Stream& s) {
              work::add(s, x, 0);
              work::add(s, x, 0);
              s.copy(y, z);
              s.fill(y, 0);
              work::add(s, x, 0);
              work::add(s, y, 0);
          }) == "|k|kc|fk|k");
    CHECK(commands_of([&](const Stream& s) {
              s.fill(x, 0);
              work::add(s, y, 0);
              work::add(s, x, 0);
              work::add(s, x, 0);
          }) == "|fk|k:k");
}

TEST_CASE_METHOD(Spied, "scratch memory, indirect counts, the log and adopted memory keep launches in order") {
    CHECK(commands_of([&](const Stream& s) {
              work::twice(s, x, 0);
              work::twice(s, y, 0);
          }) == "|k:k:k:k");
    CHECK(commands_of([&](const Stream& s) {
              work::add(s, x, 0);
              work::trace_grid(s, IndirectCount{x.view(0, 3), CubeCount(1)}, y);
              work::add(s, x, 0);
          }) == "|k:k:k");
    CHECK(commands_of([&](const Stream& s) {
              work::require_small(s, x);
              work::add(s, z, 0);
              work::require_small(s, y);
          }) == "|kk:k");
    const auto first = adopt_vulkan_buffer<u32>(spied, vulkan_buffer(x));
    const auto second = adopt_vulkan_buffer<u32>(spied, vulkan_buffer(y));
    CHECK(commands_of([&](const Stream& s) {
              work::add(s, first, 0);
              work::add(s, z, 0);
              work::add(s, second, 0);
          }) == "|kk:k");
}

TEST_CASE_METHOD(Spied, "a graph within another is ordered with what is around it") {
    const Graph inner = spied.record([&](const Stream& s) {
        work::add(s, x, 0);
        work::add(s, y, 0);
    });
    CHECK(commands_of([&](const Stream& s) {
              work::add(s, y, 0);
              s.replay(inner);
              work::add(s, z, 0);
          }) == "|kk:kk");
}
