#include "locks.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;

namespace {

u32 counted_by(decltype(&locks::by_all) launch) {
    auto lock = test::filled<u32>(1);
    auto count = test::filled<u32>(1);
    launch(test::stream(), CubeCount(3), lock, count);
    return count.download()[0];
}

}  // namespace

TEST_CASE("one unit of each cube takes a lock") { CHECK(counted_by(locks::by_one_unit) == 3); }
TEST_CASE("every unit retries an exchange") { CHECK(counted_by(locks::lock_free) == 768); }

TEST_CASE("every unit takes a lock, and gives it back within the loop") { CHECK(counted_by(locks::under_flag) == 768); }

TEST_CASE("on CUDA every unit may spin on a lock") {
    if (test::device().backend() != Backend::cuda) SKIP("elsewhere the build stops");
    CHECK(counted_by(locks::by_all) == 768);
    CHECK(counted_by(locks::before_break) == 768);
}
