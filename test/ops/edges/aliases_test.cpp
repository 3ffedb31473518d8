// Every operation on operands that lie anywhere in one buffer. Marking bytes says which calls must be refused, and the
// others must give what separate operands do.
#include <algorithm>
#include <random>
#include <set>
#include <utility>

#include "ops/catalogue.hpp"
#include "runtime/refusal.hpp"

using namespace test;
using cubex::u8;

namespace {

struct Placement {
    std::size_t first;  // in bytes
    Shape strides;
    Shape starts{};  // of each element, in bytes
};

class Trial {
public:
    Trial(const Operation& operation, std::mt19937& random) : operands_(operation.operands), random_(random) {
        for (const Operand& operand : operands_) place(operand);
        bytes_.resize(end_);
        for (std::size_t i = operands_.size(); i-- > 0;) {
            for (const std::size_t start : placements_[i].starts)
                put(operands_[i].elem, &bytes_[start], static_cast<double>(below(4)));
        }
    }

    [[nodiscard]] bool must_be_refused() const {
        for (std::size_t out = 0; out < operands_.size(); ++out) {
            if (operands_[out].role == Operand::Role::input) continue;
            const std::set<std::size_t> written = bytes_in(out);
            if (written.size() != placements_[out].starts.size() * bytes_of(operands_[out].elem)) return true;
            for (std::size_t other = 0; other < operands_.size(); ++other) {
                if (other == out || is_in_place(out, other)) continue;
                if (std::ranges::any_of(bytes_in(other), [&](std::size_t byte) { return written.contains(byte); }))
                    return true;
            }
        }
        return false;
    }

    // A change of axes may name the very elements of its input, and is then allowed.
    [[nodiscard]] bool may_move_nothing(const Operation& operation) const {
        const std::string_view name = operation.name;
        return (name == "permute" || name == "transpose") && placements_[0].strides != placements_[1].strides &&
               bytes_in(0) == bytes_in(1);
    }

    void check(const Operation& operation) const {
        cubex::Buffer<u8> arena = upload(bytes_);
        Tensors tensors;
        for (std::size_t i = 0; i < operands_.size(); ++i) {
            const Placement& at = placements_[i];
            UNSCOPED_INFO("from byte " << at.first << " with strides " << Catch::Detail::stringify(at.strides));
            tensors.push_back(
                tensor_in(arena.view(at.first, end_ - at.first), operands_[i].elem, operands_[i].shape, at.strides));
        }
        if (must_be_refused()) {
            CHECK_REFUSED(operation.run(tensors), invalid_argument, "overlap");
            CHECK_ELEMENTS(arena, bytes_);
            return;
        }
        REQUIRE_NOTHROW(operation.run(tensors));
        std::vector<Array> apart;
        apart.reserve(operands_.size());
        for (std::size_t i = 0; i < operands_.size(); ++i)
            apart.emplace_back(operands_[i].elem, operands_[i].shape, Layout::dense, values(bytes_, i));
        operation.run(Tensors(apart.begin(), apart.end()));
        const std::vector<u8> after = arena.download();
        std::vector<u8> others = after;
        for (std::size_t i = 0; i < operands_.size(); ++i) {
            if (operands_[i].role == Operand::Role::input) continue;
            CHECK_NEAR(values(after, i), apart[i].values(), 1e-5 + 2 * precision(operands_[i].elem), 1.0);
            for (const std::size_t byte : bytes_in(i)) others[byte] = bytes_[byte];
        }
        CHECK_ELEMENTS(others, bytes_);
    }

private:
    std::size_t below(std::size_t limit) { return random_() % limit; }

    // The axes in any order, and perhaps with gaps between the elements.
    Shape strides_apart(const Shape& shape) {
        Shape axes = counting<std::size_t>(shape.size());
        std::ranges::reverse(axes);
        if (below(2) == 0) std::ranges::shuffle(axes, random_);
        Shape strides(shape.size());
        std::size_t span = below(3) == 0 ? 2 : 1;
        for (const std::size_t axis : axes) strides[axis] = std::exchange(span, span * shape[axis]);
        return strides;
    }

    void place(const Operand& operand) {
        const std::size_t size = bytes_of(operand.elem);
        Placement at{(end_ + 15) / 16 * 16, strides_apart(operand.shape)};
        if (!placements_.empty() && below(operands_.size()) == 0) {
            const Placement& other = placements_[below(placements_.size())];
            at.first = (other.first / size + (below(2) == 0 ? 0 : 1 + below(3))) * size;
            if (other.strides.size() == at.strides.size() && below(3) != 0) at.strides = other.strides;
        }
        if (below(8) == 0) at.strides[below(at.strides.size())] = below(4);
        if (operand.is_dense) at.strides = {1};
        for (const std::size_t place : places_of(operand.shape, at.strides))
            at.starts.push_back(at.first + place * size);
        end_ = std::max(end_, std::ranges::max(at.starts) + size);
        placements_.push_back(at);
    }

    [[nodiscard]] bool is_in_place(std::size_t out, std::size_t other) const {
        const int wanted = operands_[out].in_place_of;
        // Any input of an element-wise operation will do.
        const bool may = std::cmp_equal(wanted, other) ||
                         (wanted == 0 && operands_.size() == 3 && operands_[other].shape == operands_[out].shape);
        return may && bytes_of(operands_[out].elem) == bytes_of(operands_[other].elem) &&
               placements_[out].starts == placements_[other].starts;
    }

    [[nodiscard]] std::set<std::size_t> bytes_in(std::size_t i) const {
        std::set<std::size_t> all;
        for (const std::size_t start : placements_[i].starts) {
            for (std::size_t byte = 0; byte < bytes_of(operands_[i].elem); ++byte) all.insert(start + byte);
        }
        return all;
    }

    [[nodiscard]] Numbers values(const std::vector<u8>& bytes, std::size_t i) const {
        const Shape& starts = placements_[i].starts;
        return tabulate<double>(starts.size(),
                                [&](std::size_t k) { return get(operands_[i].elem, &bytes[starts[k]]); });
    }

    const std::vector<Operand>& operands_;
    std::mt19937& random_;
    std::vector<Placement> placements_;
    std::size_t end_ = 0;
    std::vector<u8> bytes_;
};

}  // namespace

TEST_CASE("every operation is right or refuses, however its operands alias") {
    std::mt19937 random(17);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
    int refused = 0;
    int taken = 0;
    for (const Elem real : {Elem::f32, Elem::bf16}) {
        for (const Operation& operation : catalogue(real, 3, 3, 3)) {
            for (int round = 0; round < (real == Elem::f32 ? 30 : 8); ++round) {
                CAPTURE(operation.name, name_of(real), round);
                const Trial trial(operation, random);
                if (trial.may_move_nothing(operation)) continue;
                ++(trial.must_be_refused() ? refused : taken);
                trial.check(operation);
            }
        }
    }
    CHECK((refused > 300 && taken > 300));
}

TEST_CASE("an operand that is kept as an Input keeps a temporary buffer") {
    const cubex::ops::Input kept = upload<float>({1, 2});
    const cubex::Buffer<float> later = upload<float>({0, 0});
    const Array y(Elem::f32, {2});
    cubex::ops::copy(stream(), kept, y);
    CHECK_EXACT(y, {1, 2});
}
