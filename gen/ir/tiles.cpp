#include "ir/tiles.hpp"

#include <algorithm>

namespace cubex::detail::gen {

u64 TileAccess::Facts::pack() const {
    u64 number = 0;
    for (const bool flag : {is_token, is_tested, is_multicast, is_alone, is_turned, is_of_parameter, adds})
        number = number << 1 | (flag ? 1 : 0);
    for (const u8 byte : {column_zeros, row_zeros, lanes, static_cast<u8>(cache)}) number = number << 8 | byte;
    return number;
}

TileAccess::Facts TileAccess::Facts::of(u64 number) {
    const auto byte = [&](int i) { return static_cast<u8>(number >> (8 * i)); };
    const auto flag = [&](int i) { return (byte(4) >> i & 1) != 0; };
    return {flag(0),
            static_cast<Cache>(byte(0)),
            byte(1),
            byte(2),
            byte(3),
            flag(1),
            flag(2),
            flag(3),
            flag(4),
            flag(5),
            flag(6)};
}

TileAccess TileAccess::of(const Inst& inst, const Values& args) {
    const bool stores = inst.op == Op::tile_store;
    TileAccess access{stores ? inst.args.end()[-2]->type : inst.type, args[0], args[1], {}};
    for (std::size_t i = 2; i + 3 <= args.size(); i += 3) access.axes.push_back({args[i], args[i + 1], args[i + 2]});
    if (stores) {
        access.value = args.end()[-2];
        access.guard = args.back();
    }
    access.facts = Facts::of(inst.number);
    return access;
}

Value TileAccess::emit(Builder& out) const {
    Values args{root, first};
    for (const Axis& axis : axes) args.insert(args.end(), {axis.coordinate, axis.extent, axis.stride});
    if (value == nullptr) return out.emit(Op::tile_load, type, args, facts.pack());
    args.insert(args.end(), {value, guard});
    return out.emit(Op::tile_store, {}, args, facts.pack());
}

const TileAccess::Axis* TileAccess::walked(Along along) const {
    if (along == Along::row) return axes.back().coordinate->type.columns == 1 ? &axes.back() : nullptr;
    return axes.size() > 1 && axes.end()[-2].coordinate->type.rows == 1 ? &axes.end()[-2] : nullptr;
}

bool TileAccess::may_straddle(Along along) const {
    return along == Along::row ? 1U << facts.column_zeros < type.columns : 1U << facts.row_zeros < type.rows;
}

bool TileAccess::gathers() const { return std::ranges::any_of(axes, is_tile, &Axis::coordinate); }

}  // namespace cubex::detail::gen
