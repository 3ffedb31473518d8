#include "sim/checks/shadow.hpp"

#include <algorithm>

namespace cubex::detail::sim {
namespace {

void keep(std::array<Stamp, 2>& pair, const Stamp& now, const CubeOrder& order) {
    if (order.plainly_precedes(pair[0], now.unit())) {
        pair[0] = now;
    } else if (order.plainly_precedes(pair[1], now.unit()) ||
               order.distance(pair[0], now) >= order.distance(pair[0], pair[1])) {
        pair[1] = now;
    }
}

}  // namespace

Shadow::Page& Shadow::page_of(u64 grain) {
    const u64 number = grain / page_grains;
    Page*& page = recent_[number % recent_.size()];
    if (page == nullptr || page->number != number) {
        page = &pages_[number];
        page->number = number;
    }
    if (page->era != era_) *page = {number, era_, {}, {}};
    return *page;
}

Shadow::Finding Shadow::touch(u64 grain, Touch kind, const Stamp& now, CubeOrder& order) {
    Page& page = page_of(grain);
    if (kind >= Touch::atomic_read && !page.atomic) page.atomic = std::make_unique<std::array<Atomic, page_grains>>();
    Plain& plain = page.plain[grain % page_grains];
    Atomic* const atomic = page.atomic ? &(*page.atomic)[grain % page_grains] : nullptr;

    Finding finding{{}, plain.write.time};
    const auto check = [&](const Stamp& earlier) {
        if (finding.rival.cube == 0 && !order.precedes(earlier, now.unit())) finding.rival = earlier;
    };
    check(plain.write);
    if (kind == Touch::write || kind == Touch::atomic_write) std::ranges::for_each(plain.reads, check);
    if (atomic != nullptr) {
        finding.written = std::max({finding.written, atomic->writes[0].time, atomic->writes[1].time});
        if (kind <= Touch::write) std::ranges::for_each(atomic->writes, check);
        if (kind == Touch::write) std::ranges::for_each(atomic->reads, check);
    }

    if (kind == Touch::write) {
        // All that came earlier precedes this write, and so precedes whatever is ordered after it.
        plain = {now, {}};
        if (atomic != nullptr) *atomic = {};
    } else {
        keep(kind == Touch::read          ? plain.reads
             : kind == Touch::atomic_read ? atomic->reads
                                          : atomic->writes,
             now,
             order);
    }
    return finding;
}

}  // namespace cubex::detail::sim
