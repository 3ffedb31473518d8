// Quantisation.
#include <utility>

#include "common/layout.hpp"
#include "common/reduced_axes.hpp"
#include "cubex_ops_quantize.cubex.hpp"
#include "quantize/code_types.hpp"

namespace cubex_ops_quantize {
void find_scale(), quantize(), dequantize();
}  // namespace cubex_ops_quantize

namespace cubex::ops {
namespace {

using namespace cubex_ops;

std::size_t divide_up(std::size_t a, std::size_t b) { return a / b + (a % b != 0 ? 1 : 0); }

class Quantization {
public:
    Quantization(const Request& request, const Operand& elements, const Operand& codes, const Operand& scales,
                 std::size_t block)
        : request_(request),
          elements_(elements),
          codes_(codes),
          block_(block),
          packed_(codes.type == ElementType::u8 ? 2 : 1),
          layout_(checked_layout(scales)) {}

    // Calls `launch(elements, codes, scales)`.
    template <bool reads_elements> void run(const auto& launch) const {
        const auto extents = [](std::size_t divisor) {
            return [=](const Axis& axis) { return axis.role == 0 ? axis.extent : divide_up(axis.extent, divisor); };
        };
        layout_.for_each_part(request_, 1, [&](const Part& part) {
            using Scale = std::conditional_t<reads_elements, f32, const f32>;
            const auto scales = block_ == 0 ? part.tensor<Scale>(2, [](const Axis&) { return 1U; })
                                            : part.tensor<Scale>(2, extents(block_));
            request_.with_type(built(narrow_floats), elements_.type, [&]<class T> {
                request_.with_type(built(code_types), codes_.type, [&]<class Code> {
                    launch(part.tensor<std::conditional_t<reads_elements, const T, T>>(0),
                           part.tensor<std::conditional_t<reads_elements, Code, const Code>>(1, extents(packed_)),
                           scales);
                });
            });
        });
    }

private:
    [[nodiscard]] Layout checked_layout(Operand scales) const {
        request_.require_type(elements_, narrow_floats);
        request_.require_type(codes_, code_types);
        request_.require_type(scales, Among<f32>{});
        if (block_ % packed_ != 0) request_.refuse("the block is ", block_, ", and must be even for codes of 4 bits");
        const std::size_t last = elements_.rank - 1;
        const std::size_t columns = elements_.shape[last];
        Operand wanted = elements_;
        wanted.shape[last] = divide_up(columns, packed_);
        request_.require_shape(codes_, wanted.extents(), elements_);
        if (block_ != 0) {
            wanted.shape[last] = divide_up(columns, block_);
            request_.require_shape(scales, wanted.extents(), elements_);
        } else if (scales.size() == 1) {
            scales.strides = {};
        } else {
            request_.refuse(scales.describe(), " must have one element, unless a block is given");
        }

        // Rows are joined where that parts no block and no pair, so that short ones leave no unit idle.
        Layout layout = along(last, {elements_, codes_, scales});
        const std::span<Axis> axes = layout.all();
        if (axes.size() > 1 && block_ == 0 && columns % packed_ == 0) {
            Axis& outer = axes[axes.size() - 2];
            if (outer.strides[0] == axes.back().strides[0] * columns &&
                outer.strides[1] * packed_ == axes.back().strides[1] * columns && columns > 1) {
                axes.back().extent *= std::exchange(outer.extent, 1);
                layout.join();
            }
        }
        return layout;
    }

    const Request& request_;
    const Operand& elements_;
    const Operand& codes_;
    std::size_t block_;
    std::size_t packed_;
    Layout layout_;
};

}  // namespace

void quantize(const Stream& stream, const Input& input, const Output& codes, const Output& scales, std::size_t block) {
    const Request request("quantize", stream);
    const Operand from = request.take("input", input);
    const Operand to = request.take_output("codes", codes);
    const Operand factors = request.take_output("scales", scales);
    const Quantization quantization(request, from, to, factors, block);
    request.require_apart(to, from);
    for (const Operand* other : {&from, &to}) request.require_apart(factors, *other);
    if (block == 0) {
        f32 largest = 0;
        request.with_type(built(code_types), to.type, [&]<class Code> { largest = kernels::largest_code<Code>; });
        request.with_type(built(narrow_floats), from.type, [&]<class T> {
            Reduction(request, from, {}, factors).run<T, f32>([&](auto all, auto scale) {
                cubex_ops_quantize::find_scale(stream, all, scale, largest);
            });
        });
    }
    quantization.run<true>([&](auto elements, auto coded, auto each) {
        cubex_ops_quantize::quantize(stream, elements, coded, each, block);
    });
}

void dequantize(const Stream& stream, const Input& codes, const Input& scales, const Output& output,
                std::size_t block) {
    const Request request("dequantize", stream);
    const Operand from = request.take("codes", codes);
    const Operand factors = request.take("scales", scales);
    const Operand to = request.take_output("output", output);
    const Quantization quantization(request, to, from, factors, block);
    for (const Operand* other : {&from, &factors}) request.require_apart(to, *other);
    quantization.run<false>([&](auto elements, auto coded, auto each) {
        cubex_ops_quantize::dequantize(stream, coded, each, elements, block);
    });
}

}  // namespace cubex::ops
