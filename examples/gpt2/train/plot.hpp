// The loss by step, as SVG.
#pragma once
#include <algorithm>
#include <cmath>
#include <ostream>
#include <vector>

namespace gpt2 {

// 1, 2 or 5 times a power of ten, of which up to six fit in the range.
inline double tick_for(double range) {
    const double power = std::pow(10, std::floor(std::log10(range / 6)));
    if (range <= 12 * power) return 2 * power;
    return power * (range <= 30 * power ? 5 : 10);
}

inline void plot_losses(std::ostream& svg, const std::vector<float>& losses) {
    const auto steps = static_cast<double>(losses.size());
    const double top = std::max(1.05 * std::ranges::max(losses), 1e-3);
    const auto x = [&](double step) { return 60 + 560 * step / steps; };
    const auto y = [&](double loss) { return 310 - 280 * loss / top; };
    const auto label = [&](double left, double down, const char* anchor, const auto& text) {
        svg << "<text x='" << left << "' y='" << down << "' text-anchor='" << anchor << "'>" << text << "</text>\n";
    };
    svg << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 640 360' font-family='sans-serif' font-size='13'>\n"
           "<rect width='640' height='360' fill='white'/>\n";
    label(60, 20, "start", "training loss, in nats a token");
    label(340, 350, "middle", "step");
    for (int nth = 0; nth * tick_for(top) <= top; ++nth) {
        const double loss = nth * tick_for(top);
        svg << "<path d='M60 " << y(loss) << "h560' stroke='#ddd'/>\n";
        label(52, y(loss) + 4, "end", loss);
    }
    const auto spacing = static_cast<std::size_t>(std::max(tick_for(steps), 1.0));
    for (std::size_t step = 0; step <= losses.size(); step += spacing)
        label(x(static_cast<double>(step)), 328, "middle", step);
    svg << "<polyline fill='none' stroke='#1f6fb4' stroke-width='1.5' stroke-linejoin='round' points='";
    for (std::size_t i = 0; i < losses.size(); ++i) svg << x(static_cast<double>(i + 1)) << ',' << y(losses[i]) << ' ';
    svg << "'/>\n</svg>\n";
}

}  // namespace gpt2
