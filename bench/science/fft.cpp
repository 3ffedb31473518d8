// Batches of Fourier transforms, of about 2^24 points in all, beside cuFFT.
#include "science/match.hpp"
#include "science/peers.hpp"
#include "solvers.cubex.hpp"
#include "support/vendor.hpp"

namespace {

using namespace bench;
using cubex::Device, cubex::f32, cubex::f64, cubex::tensor, cubex::linear::Complex;
using Lengths = std::vector<int>;

enum class Kind : cubex::u8 { complex, forward_real, inverse_real, convolution };

const peer::Vendor& cufft() {
    static const peer::Vendor library("libcufft.so.12");
    return library;
}

template <class F>
std::vector<Contender> beside_cufft(const Device& device, Kind kind, Lengths lengths, int batch, void* x, void* y,
                                    void* filter) {
    if (!cufft()) return {};
    constexpr bool is_wide = sizeof(F) == 8;
    const bool is_real = kind == Kind::forward_real || kind == Kind::inverse_real;
    const int type = (is_wide ? 0x40 : 0) + (kind == Kind::forward_real ? 0x2a : is_real ? 0x2c : 0x29);
    void* const stream = cubex::cuda_stream(device.stream());
    int* const packed = nullptr;
    int made = 0;
    cufft().call("cufftPlanMany", &made, int(lengths.size()), lengths.data(), packed, 1, 0, packed, 1, 0, type, batch);
    const std::shared_ptr<void> plan(nullptr, [=](void*) { cufft().call("cufftDestroy", made); });
    cufft().call("cufftSetStream", made, stream);
    const auto execute = cufft().function<int, void*, void*, int>("cufftXtExec");
    return {on(device, [=, kept = plan] {
        execute(made, x, y, kind == Kind::inverse_real ? 1 : -1);
        if (kind != Kind::convolution) return;
        peer::multiply_rows(stream, y, filter, batch, lengths[0]);
        execute(made, y, y, 1);
    })};
}

template <class F> Match transform(const Device& device, Kind kind, const Lengths& lengths) {
    std::array<std::size_t, 3> axes{1, 1, 1};
    std::ranges::copy(lengths, axes.end() - std::ssize(lengths));
    const bool is_real = kind == Kind::forward_real || kind == Kind::inverse_real;
    const std::size_t batch = std::max<std::size_t>((is_real ? 1 << 25 : 1 << 24) / (axes[0] * axes[1] * axes[2]), 1);
    const std::size_t kept = is_real ? axes[2] / 2 + 1 : axes[2];
    const std::size_t reals = batch * axes[0] * axes[1] * axes[2];
    const std::size_t parts = 2 * reals / axes[2] * kept;
    const Held<F> x = noise<F>(device, kind == Kind::forward_real ? reals : parts);
    const Held<F> y = hold(device.allocate<F>(kind == Kind::inverse_real ? reals : parts));
    const Held<F> filter = noise<F>(device, 2 * axes[2], 1);
    const cubex::Stream& stream = device.stream();
    if (kind == Kind::inverse_real) {
        // The transform of a real signal has no imaginary part at either end.
        for (const std::size_t first : {std::size_t{1}, 2 * kept - 1})
            cubex::ops::fill(stream, tensor(x->view(first, parts - first), {batch}, {2 * kept}), 0);
    }
    const auto pairs = [](const Held<F>& held) { return cubex::AnyTensor(*held).storage<Complex<F>>(); };
    const auto run = [=] {
        const auto complex = [&](const Held<F>& held) { return tensor(pairs(held), {batch, axes[0], axes[1], kept}); };
        const auto real = [&](const Held<F>& held) { return tensor(*held, {batch, axes[0], axes[1], axes[2]}); };
        const cubex::ops::FftOptions options{static_cast<cubex::u32>(lengths.size()), cubex::ops::FftNorm::none};
        if (kind == Kind::complex) cubex::ops::fft(stream, complex(x), complex(y), options);
        if (kind == Kind::forward_real) cubex::ops::rfft(stream, real(x), complex(y), options);
        if (kind == Kind::inverse_real) cubex::ops::irfft(stream, complex(x), real(y), options);
        if constexpr (sizeof(F) == 4) {
            if (kind != Kind::convolution) return;
            solvers::filtered(stream,
                              tensor(pairs(x), {batch, kept}),
                              tensor(pairs(y), {batch, kept}),
                              false,
                              1,
                              pairs(filter));
            cubex::ops::ifft(stream, complex(y), complex(y), options);
        }
    };
    const auto peers = [=] {
        return beside_cufft<F>(device,
                               kind,
                               lengths,
                               static_cast<int>(batch),
                               pointer_to(device, x),
                               pointer_to(device, y),
                               pointer_to(device, filter));
    };
    return {run, ends_of(device, y, y->size()), peers, static_cast<double>((x->size() + y->size()) * sizeof(F))};
}

template <class F> void add(const std::string& family, Kind kind, const std::vector<Lengths>& shapes) {
    for (const Lengths& lengths : shapes) {
        std::string name = "fft/" + family;
        for (const int& length : lengths) name += (&length == lengths.data() ? '/' : 'x') + std::to_string(length);
        add_match(name, "cuFFT", [=](const Device& device) { return transform<F>(device, kind, lengths); });
    }
}

[[maybe_unused]] const bool registered = [] {
    for (int bits = 6; bits <= 20; ++bits) add<f32>("powers_of_two", Kind::complex, {{1 << bits}});
    add<f32>(
        "small_factors",
        Kind::complex,
        {{60}, {100}, {243}, {360}, {625}, {1000}, {1920}, {2401}, {3000}, {6000}, {10'000}, {44'100}, {1'000'000}});
    add<f32>("large_factors", Kind::complex, {{97}, {1009}, {17 * 256}, {65'537}});
    add<f64>("f64", Kind::complex, {{64}, {1000}, {1024}, {4096}, {1 << 20}});
    add<f32>("real/forward", Kind::forward_real, {{256}, {1000}, {4096}, {1 << 18}, {1024, 1024}});
    add<f32>("real/inverse", Kind::inverse_real, {{256}, {1000}, {4096}, {1 << 18}});
    add<f32>("axes", Kind::complex, {{256, 256}, {1080, 1920}, {4096, 4096}, {64, 64, 64}, {256, 256, 256}});
    add<f32>("convolution", Kind::convolution, {{256}, {1000}, {1024}, {4096}, {65'536}});
    return true;
}();

}  // namespace
