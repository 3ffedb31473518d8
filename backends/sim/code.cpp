#include <algorithm>
#include <bit>
#include <cstring>

#include "common/errors.hpp"
#include "sim/checks/order.hpp"
#include "sim/simulate.hpp"

namespace cubex::detail::sim {
namespace {

[[noreturn]] void refuse() {
    fail(ErrorCode::no_code,
         {"its code for the simulator comes from another version of cubex: generate the kernels again"});
}

template <class Items> void take(std::span<const unsigned char>& rest, Items& items, u32 count) {
    const std::size_t bytes = count * sizeof items[0];
    if (rest.size() < bytes) refuse();
    items.resize(count);
    if (count != 0) std::memcpy(items.data(), rest.data(), bytes);
    rest = rest.subspan(bytes);
}

}  // namespace

Code::Code(std::span<const unsigned char> image) {
    if (image.size() < sizeof header) refuse();
    std::memcpy(&header, image.data(), sizeof header);
    if (header.version != encoding::version) refuse();
    if (header.instructions >> Stamp::instruction_bits != 0)
        fail(ErrorCode::no_code, {"its ", header.instructions, " instructions are too many for the simulator"});
    image = image.subspan(sizeof header);
    take(image, instructions, header.instructions);
    take(image, memories, header.memories);
    take(image, constants, header.constants);
    take(image, data, header.data_bytes);

    for (const Instruction& inst : instructions) {
        orders = orders || inst.op == Op::fence || inst.op == Op::fence_cube || inst.order != Order::relaxed;
        if (!is_access(inst.op) || !memories[inst.link].changes) continue;
        int& grain = memories[inst.link].kind == Op::shared ? shared_grain : global_grain;
        grain = std::min(grain, std::countr_zero(static_cast<u32>(bits_of(inst.elem) / 8)));
    }
}

}  // namespace cubex::detail::sim
