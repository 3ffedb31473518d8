#include "points.hpp"

#include <cmath>
#include <random>

namespace operations {
namespace {

constexpr std::size_t seeded_points = 512;
constexpr std::size_t widest_line = 16;

std::vector<u64> integer_edges(const Type& type) {
    const Wide half = Wide{1} << (type.bits - 1);
    std::vector<u64> edges;
    // The last four lie just past a tie in f16, bf16 or f32, where rounding twice goes wrong.
    for (const Wide size : std::initializer_list<Wide>{0,
                                                       1,
                                                       2,
                                                       3,
                                                       7,
                                                       type.bits - 1,
                                                       type.bits,
                                                       Wide{1} << type.bits / 2,
                                                       half - 1,
                                                       half,
                                                       65519,
                                                       65520,
                                                       2051,
                                                       half / 2 + (half >> 9) + 1,
                                                       half + (half >> 8) + 1,
                                                       half / 2 + (half >> 25) + 1}) {
        edges.insert(edges.end(), {static_cast<u64>(type.wrap(size)), static_cast<u64>(type.wrap(-size))});
    }
    return edges;
}

std::vector<u64> float_edges(const Type& type) {
    const u64 infinity = type.encode(HUGE_VAL);
    const u64 least_normal = u64{1} << type.mantissa_bits;
    const u64 one = type.encode(1);
    // Past an infinity lies a NaN that signals.
    std::vector<u64>
        edges{0, 1, least_normal - 1, least_normal, one - 1, one + 1, infinity - 1, infinity, infinity + 1};
    for (const double size : {0.5, 1.0, 1.5, 2.5, 3.0, 0x1p31, 0x1p63, std::nan("")})
        edges.push_back(type.encode(size));
    for (std::size_t i = edges.size(); i-- > 0;) edges.push_back(edges[i] | u64{1} << (type.bits - 1));
    return edges;
}

// Where a conversion saturates, overflows, underflows or meets a tie, with the neighbours of each.
std::vector<u64> conversion_edges(const Type& type) {
    std::vector<double> sizes{464, 61440, 65520, 0x1.FFp127, 0x1.FFFFFFp127};
    for (const int power : {7, 8, 15, 16, 24, 31, 32, 53, 63, 64}) {
        sizes.insert(sizes.end(), {std::ldexp(1.0, power), std::ldexp(1.0, power) - 1, std::ldexp(1.0, power) + 1});
    }
    for (const int power : {3, 4, 8, 11, 24}) {
        sizes.insert(sizes.end(), {1 + std::ldexp(1.0, -power), 1 + std::ldexp(3.0, -power)});
    }
    for (const int power : {6, 10, 14, 17, 25, 126, 134, 150}) {
        sizes.insert(sizes.end(), {std::ldexp(1.0, -power), std::ldexp(3.0, -power)});
    }
    std::vector<u64> edges;
    for (const double size : sizes) {
        for (const u64 word : {type.encode(size), type.encode(-size)}) {
            edges.insert(edges.end(), {type.pattern(word - 1), word, type.pattern(word + 1)});
        }
    }
    return edges;
}

// The standard's distributions differ between libraries, and its engines do not.
u64 seeded_value(const Type& type, std::mt19937_64& engine) {
    const u64 raw = engine();
    if (engine() % 3 == 0) return type.from_bits(raw);
    if (type.is_float()) {
        return type.encode(
            std::ldexp(static_cast<double>(static_cast<i64>(raw)), static_cast<int>(engine() % 12) - 66));
    }
    return type.from_bits(static_cast<u64>(static_cast<i64>(raw) >> (63 - engine() % static_cast<u64>(type.bits))));
}

}  // namespace

std::vector<Point> points_of(const Type& type) {
    std::mt19937_64 engine(static_cast<u64>(type.bits));
    const auto seeded = [&] { return seeded_value(type, engine); };
    const std::vector<u64> edges = type.is_float() ? float_edges(type) : integer_edges(type);
    std::vector<Point> points;
    for (const u64 x : edges) {
        for (const u64 y : edges) points.push_back({x, y, edges[engine() % edges.size()]});
    }
    if (type.is_float()) {
        for (const u64 x : conversion_edges(type)) points.push_back({x, seeded(), seeded()});
    }
    for (std::size_t i = 0; i < seeded_points || points.size() % widest_line != 0; ++i) {
        Point point{seeded(), seeded(), seeded()};
        // What is left after this cancels shows whether the product was rounded.
        if (type.is_float() && i % 4 == 0) point[2] = type.encode(-type.decode(point[0]) * type.decode(point[1]));
        points.push_back(point);
    }
    return points;
}

std::vector<Point> every_value_of(const Type& type) {
    std::vector<Point> points;
    for (u64 raw = 0; raw >> type.bits == 0; ++raw) points.push_back({type.from_bits(raw), 0, 0});
    return points;
}

}  // namespace operations
