// AdamW and gradient clipping, each in one launch for any number of tensors (multi-tensor apply).
#pragma once
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks {

// The buffers of a list are cut into chunks, which are dealt to the cubes in turn.
struct Chunks {
    static constexpr int units = 256;
    static constexpr Let<"cube", usize> cube_number{};
    static constexpr Let<"nth", usize> nth{};

    static constexpr auto cubes() { return 8_c * device_cores; }

    // Runs `visit(at)` for this unit's share of `list[nth]`, and of every other. `at(buffer)` is a line of a buffer.
    template <int lanes> static constexpr auto each(auto list, auto visit) {
        Let<"length", usize> length;
        Let<"count", usize> count;
        Let<"i", usize> i;
        Let<"j", usize> j;
        Var<"chunk", usize> chunk;
        auto whole = visit([=](auto buffer) { return as_lines<lanes>(buffer)[i]; });
        auto rest = for_(j, range(i * lit<lanes>, length), visit([=](auto buffer) { return as_lines<1>(buffer)[j]; }));
        return block(var(chunk = cube_number),
            for_(nth, range(list.len()),
                length = list[nth].len(),
                count = div_ceil(length, lit<lanes * units>),
                while_(chunk < count,
                    i = chunk * lit<units> + unit_pos,
                    if_(i < length / lit<lanes>, whole, if_(i == length / lit<lanes>, rest)),
                    chunk += cube_count_x),
                chunk -= count));
    }

    static constexpr auto in_variants(auto make) {
        return variants(for_gpus(for_speed(make.template operator()<4>())),
            wide_indices(make.template operator()<1>()));
    }
};

// What PyTorch's clip_grad_norm_ multiplies by.
constexpr auto clipping_factor(auto norm, auto most) { return min(most / (norm + 1e-6_c), 1_c); }

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// The global L2 norm of a `BufferList` of gradients, in one launch. Its launcher takes `(gradients, norm, count)`.
/// `count` is one u32 of workspace, which must be 0 and is left so.
template <class G> constexpr auto gradient_norm() {
    using namespace detail::blocks;
    using Gradients = BufferList<In<"gradients", G>>;
    using Norm = Out<"norm", f32>;
    using Count = Out<"count", u32>;
    constexpr auto kernels = Chunks::in_variants([]<int lanes> {
        return kernel(cube<Chunks::units>, [](Gradients gradients, Norm norm, Count count, Out<"sums", f32> sums) {
            Let<"i", usize> i;
            Var<"sum", f32> sum;
            VarOf<"before", shared<u32, 1>> before;
            auto add = [=](auto at) {
                return sum += dot(cast<f32>(at(gradients[Chunks::nth])), cast<f32>(at(gradients[Chunks::nth])));
            };
            // The cube that ends last adds up all their sums, in a fixed order.
            return over_cubes(Chunks::cube_number, sums.len(),
                var(before, sum = 0_c),
                Chunks::each<lanes>(gradients, add),
                sum = cube_sum(sum),
                if_(unit_pos == 0_c,
                    block(atomic_store(sums[Chunks::cube_number], sum),
                        before[0_c] = atomic_add(count[0_c], 1_c, order::acq_rel))),
                sync_cube,
                if_(assume_uniform(before[0_c] + 1_c == sums.len()),
                    block(sum = 0_c,
                        for_(i, range(unit_pos, sums.len(), cube_dim), sum += atomic_load(sums[i])),
                        sum = cube_sum(sum),
                        if_(unit_pos == 0_c, block(norm[0_c] = sqrt(sum), atomic_store(count[0_c], 0_c))))));
        });
    });
    return steps([=](Gradients gradients, Norm norm, Count count) {
        Let<"sums", f32[]> sums;
        return expects(norm.len() == 1_c,
            expects(count.len() == 1_c,
                block(sums = scratch<f32>(Chunks::cubes()), launch(kernels, gradients, norm, count, sums))));
    });
}

/// Gradient clipping: scales a `BufferList` in place down to a global norm of at most `most_norm`. Its launcher takes
/// `(gradients, norm, most_norm)`, where `norm` is what `gradient_norm` gave.
template <class G> constexpr auto clip_gradients() {
    using namespace detail::blocks;
    return Chunks::in_variants([]<int lanes> {
        return kernel(cube<Chunks::units>,
            [](BufferList<Out<"gradients", G>> gradients, In<"norm", f32> norm, Scalar<"most_norm", f32> most) {
                auto factor = clipping_factor(norm[0_c], most);
                auto shrink = [=](auto at) {
                    return at(gradients[Chunks::nth]) = cast<G>(cast<f32>(at(gradients[Chunks::nth])) * factor);
                };
                return expects(norm.len() == 1_c,
                    over_cubes(Chunks::cube_number, Chunks::cubes(),
                        if_(factor < 1_c, Chunks::each<lanes>(gradients, shrink))));
            });
    });
}

/// One step of the AdamW optimiser, for any number of tensors (multi-tensor apply). Its launcher takes `(weights,
/// gradients, means, squares, copies, norm, most_norm, rate, betas, epsilon, decay, decayed, step)`, and `step` counts
/// from 1.
///
/// The first five are each a `BufferList`, of f32 but for the gradients and the copies. The copies get the new weights,
/// rounded, and may be fewer. Only the first `decayed` tensors have weight decay. Given the gradients' `norm`, it clips
/// them as it reads them, and skips the step if that is not finite.
template <class G, class Copy = bf16> constexpr auto adamw() {
    using namespace detail::blocks;
    return Chunks::in_variants([]<int lanes> {
        return kernel(cube<Chunks::units>,
            [](BufferList<Out<"weights", f32>> weights, BufferList<In<"gradients", G>> gradients,
                BufferList<Out<"means", f32>> means, BufferList<Out<"squares", f32>> squares,
                BufferList<Out<"copies", Copy>> copies, Optional<In<"norm", f32>> norm, Scalar<"most_norm", f32> most,
                Scalar<"rate", f32> rate, Scalar<"betas", Line<f32, 2>> betas, Scalar<"epsilon", f32> epsilon,
                Scalar<"decay", f32> decay, Scalar<"decayed", usize> decayed, Scalar<"step", u32> step) {
                Let<"factor", f32> factor;
                Let<"unbiasing", Line<f32, 2>> unbiasing;
                constexpr auto nth = Chunks::nth;
                auto update = [=](auto at) {
                    using Values = decltype(at(weights[nth]));
                    Let<"slope", element_t<Values>> slope;
                    Let<"mean", element_t<Values>> mean;
                    Let<"square", element_t<Values>> square;
                    Let<"weight", element_t<Values>> weight;
                    auto move = rate * unbiasing[0_c] * mean / (sqrt(square * unbiasing[1_c]) + epsilon);
                    return block(slope = cast<f32>(at(gradients[nth])) * factor,
                        mean = betas[0_c] * at(means[nth]) + (1_c - betas[0_c]) * slope,
                        square = betas[1_c] * at(squares[nth]) + (1_c - betas[1_c]) * slope * slope,
                        weight = at(weights[nth]) * select(nth < decayed, 1_c - rate * decay, 1_c) - move,
                        at(means[nth]) = mean,
                        at(squares[nth]) = square,
                        at(weights[nth]) = weight,
                        at(copies[nth]) = cast<Copy>(weight));
                };
                auto body = over_cubes(Chunks::cube_number, Chunks::cubes(),
                    factor = select(is_present(norm), clipping_factor(norm[0_c], most), 1_c),
                    unbiasing = -1_c / expm1(cast<f32>(step) * log(betas)),
                    if_(norm[0_c] < limits<f32>::infinity, Chunks::each<lanes>(weights, update)));
                auto as_many = [=](auto list) { return list.len() == weights.len(); };
                return expects(as_many(gradients),
                    expects(as_many(means), expects(as_many(squares), expects(step > 0_c, body))));
            });
    });
}

}  // namespace cubex::kernels
