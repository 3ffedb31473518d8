// Fourier transforms. Each axis takes its turn, in place on the output where that is complex.
#include <cmath>

#include "common/along.hpp"
#include "common/request.hpp"
#include "cubex_ops_fft.cubex.hpp"
#include "cubex_ops_real_fft.cubex.hpp"

namespace cubex_ops_fft {
void fft();
}  // namespace cubex_ops_fft
namespace cubex_ops_real_fft {
void rfft(), irfft();
}  // namespace cubex_ops_real_fft

namespace cubex::ops {
namespace {

using namespace cubex_ops;
using linear::Complex;

constexpr Among<f32, f64> reals;

// In whole complex numbers, of which its type is that of the parts.
Operand as_complex(Operand parts) {
    --parts.rank;
    for (std::size_t& stride : parts.strides) stride /= 2;
    return parts;
}

// Calls `launch(input, output)` for tensors of three axes, the last of which is `axis`.
template <class From, class To>
void along(std::size_t axis, const Operand& input, const Operand& output, const auto& launch) {
    const Along<2> both(axis, {&input, &output});
    for (std::size_t part = 0; part < both.parts(); ++part)
        launch(both.rows<const From>(0, part), both.rows<To>(1, part));
}

class Transform {
public:
    // `signal` is the one of the two whose shape gives the lengths.
    Transform(const Request& request, const Operand& signal, const Operand& spectrum, const FftOptions& options,
              bool is_real, bool inverse)
        : last(signal.rank - 1), request_(request), first_(signal.rank - options.axes), inverse_(inverse) {
        request.require_type(signal, reals);
        request.require_same_type(signal, spectrum);
        if (options.axes < 1 || options.axes > std::min<std::size_t>(signal.rank, 3))
            request.refuse("axes is ", options.axes, ", and must be from 1 to 3 of those of ", signal.describe());
        if (is_real && signal.shape[last] == 0) request.refuse(signal.describe(), " has no points to transform");
        auto shape = signal.shape;
        if (is_real) shape[last] = shape[last] / 2 + 1;
        request.require_shape(spectrum, std::span(shape).first(signal.rank), signal);

        double points = 1;
        for (const std::size_t length : signal.extents().subspan(first_)) {
            if (length >> 30 != 0)
                request.refuse(signal.describe(), " is too long: an FFT takes fewer than 2^30 points");
            points *= static_cast<double>(length);
        }
        if (options.norm == FftNorm::ortho) scale = 1 / std::sqrt(points);
        if (options.norm == (inverse ? FftNorm::backward : FftNorm::forward)) scale = 1 / points;
    }

    // The axes before `end`.
    template <class F>
    void complex_axes(std::size_t end, const Operand& input, const Operand& output, double by) const {
        for (std::size_t axis = end; axis-- > first_;) {
            along<Complex<F>, Complex<F>>(axis, axis + 1 == end ? input : output, output, [&](auto from, auto to) {
                cubex_ops_fft::fft(request_.stream, from, to, inverse_, static_cast<F>(axis == first_ ? by : 1));
            });
        }
    }

    std::size_t last;
    double scale = 1;

private:
    const Request& request_;
    std::size_t first_;
    bool inverse_;
};

void complex_fft(const Request& request, const ComplexInput& input, const ComplexOutput& output,
                 const FftOptions& options, bool inverse) {
    const Operand given = request.take("input", input.parts());
    const Operand wanted = request.take_output("output", output.parts());
    const Operand from = as_complex(given);
    const Operand to = as_complex(wanted);
    const Transform transform(request, from, to, options, false, inverse);
    request.require_apart(wanted, given, true);
    if (from.size() == 0) return;
    request.with_type(built(reals), from.type, [&]<class F> {
        transform.complex_axes<F>(from.rank, from, to, transform.scale);
    });
}

}  // namespace

void fft(const Stream& stream, const ComplexInput& input, const ComplexOutput& output, const FftOptions& options) {
    complex_fft({"fft", stream}, input, output, options, false);
}

void ifft(const Stream& stream, const ComplexInput& input, const ComplexOutput& output, const FftOptions& options) {
    complex_fft({"ifft", stream}, input, output, options, true);
}

void rfft(const Stream& stream, const Input& input, const ComplexOutput& output, const FftOptions& options) {
    const Request request("rfft", stream);
    const Operand from = request.take("input", input);
    const Operand wanted = request.take_output("output", output.parts());
    const Operand to = as_complex(wanted);
    const Transform transform(request, from, to, options, true, false);
    request.require_apart(wanted, from);
    if (from.size() == 0) return;
    request.with_type(built(reals), from.type, [&]<class F> {
        along<F, Complex<F>>(transform.last, from, to, [&](auto x, auto y) {
            cubex_ops_real_fft::rfft(stream, x, y, static_cast<F>(transform.scale));
        });
        transform.complex_axes<F>(transform.last, to, to, 1);
    });
}

void irfft(const Stream& stream, const ComplexInput& input, const Output& output, const FftOptions& options) {
    const Request request("irfft", stream);
    const Operand given = request.take("input", input.parts());
    const Operand from = as_complex(given);
    const Operand to = request.take_output("output", output);
    const Transform transform(request, to, from, options, true, true);
    request.require_apart(to, given);
    if (to.size() == 0) return;
    request.with_type(built(reals), from.type, [&]<class F> {
        // The input is left as it is, so the other axes need a place of their own.
        Buffer<F> room = stream.allocate<F>(options.axes == 1 ? 0 : given.size());
        Operand between("input", Output(room));
        between.rank = from.rank;
        between.shape = from.shape;
        for (std::size_t axis = from.rank, stride = 1; axis-- > 0; stride *= from.shape[axis])
            between.strides[axis] = stride;
        transform.complex_axes<F>(transform.last, from, between, 1);
        along<Complex<F>, F>(transform.last, options.axes == 1 ? from : between, to, [&](auto x, auto y) {
            cubex_ops_real_fft::irfft(stream, x, y, static_cast<F>(transform.scale));
        });
    });
}

}  // namespace cubex::ops
