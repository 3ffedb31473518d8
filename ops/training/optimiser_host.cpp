// AdamW and gradient clipping.
#include <cmath>

#include "common/request.hpp"
#include "cubex_ops_optimiser.cubex.hpp"

namespace cubex_ops_optimiser {
void norm(), clip(), adamw();
}  // namespace cubex_ops_optimiser

namespace cubex::ops {
namespace {

using namespace cubex_ops;

// The elements of the `nth` of a list.
template <class T> View<T> dense(const Request& request, const char* name, std::size_t nth, const Input& given) {
    const std::string label = name + ('[' + std::to_string(nth) + ']');
    const Operand operand = request.take(label.c_str(), given);
    request.require_type(operand, Among<std::remove_const_t<T>>{});
    std::size_t inner = 1;
    for (std::size_t axis = operand.rank; axis-- > 0 && operand.size() != 0; inner *= operand.shape[axis]) {
        if (operand.shape[axis] != 1 && operand.strides[axis] != inner)
            request.refuse(operand.describe(), " must be contiguous, with its last axis fastest");
    }
    return operand.storage<T>().view(0, operand.size());
}

template <class T> std::vector<View<T>> all_dense(const Request& request, const auto& gradients) {
    std::vector<View<T>> views;
    for (const Input& one : gradients) views.push_back(dense<T>(request, "gradients", views.size(), one));
    return views;
}

Operand one_f32(const Request& request, const Input& given) {
    const Operand norm = request.take("norm", given);
    request.require_type(norm, Among<f32>{});
    if (norm.size() != 1) request.refuse(norm.describe(), " must be one element");
    return norm;
}

// Calls `visit.operator()<T>()` for the type of the first gradient.
void with_type_of(const Request& request, const Input& first, const auto& visit) {
    const Operand operand = request.take("gradients[0]", first);
    request.require_type(operand, narrow_floats);
    request.with_type(built(narrow_floats), operand.type, visit);
}

template <class G, class Copy> struct Lists {
    void add(const Request& request, std::size_t nth, const Parameter& one) {
        weights.push_back(dense<f32>(request, "weights", nth, one.weights));
        const auto add_like = [&]<class T>(std::vector<View<T>>& list, const char* name, const Input& given) {
            list.push_back(dense<T>(request, name, nth, given));
            if (list.back().size() != weights.back().size())
                request.refuse("parameter ",
                               nth,
                               " has ",
                               weights.back().size(),
                               " weights and ",
                               list.back().size(),
                               " ",
                               name);
        };
        add_like(gradients, "gradients", one.gradient);
        add_like(means, "means", one.means);
        add_like(squares, "squares", one.squares);
        if (one.copy) add_like(copies, "copies", *one.copy);
        copies.resize(weights.size());
    }

    std::vector<View<f32>> weights, means, squares;
    std::vector<View<const G>> gradients;
    std::vector<View<Copy>> copies;
};

f32 within(const Request& request, const char* name, double value, double end = HUGE_VAL) {
    if (!(value >= 0 && static_cast<f32>(value) < end))
        request.refuse(name, " is ", show(value), ", and must be at least 0 and less than ", show(end));
    return static_cast<f32>(value);
}

}  // namespace

void gradient_norm(const Stream& stream, std::span<const Input> gradients, const Output& norm) {
    const Request request("gradient_norm", stream);
    const View<f32> to = one_f32(request, norm).storage<f32>();
    if (gradients.empty()) return stream.fill(to, 0.0F);
    with_type_of(request, gradients[0], [&]<class G> {
        const auto views = all_dense<const G>(request, gradients);
        Buffer<u32> count = stream.allocate<u32>(1);
        stream.fill(count, 0U);
        cubex_ops_optimiser::norm(stream, views, to, count);
    });
}

void clip_gradients(const Stream& stream, std::span<const Output> gradients, const Input& norm, double most_norm) {
    const Request request("clip_gradients", stream);
    const View<const f32> own = one_f32(request, norm).storage<const f32>();
    const f32 most = request.positive("most_norm", most_norm);
    if (gradients.empty()) return;
    with_type_of(request, gradients[0], [&]<class G> {
        cubex_ops_optimiser::clip(stream, all_dense<G>(request, gradients), own, most);
    });
}

void adamw(const Stream& stream, std::span<const Parameter> parameters, u32 step, const AdamOptions& options) {
    const Request request("adamw", stream);
    if (step == 0) request.refuse("the steps count from 1");
    const f32 rate = within(request, "the rate", options.rate);
    const Line<f32, 2> betas{within(request, "betas[0]", options.betas[0], 1),
                             within(request, "betas[1]", options.betas[1], 1)};
    const f32 epsilon = within(request, "epsilon", options.epsilon);
    const f32 decay = within(request, "the decay", options.decay);
    const f32 most = request.positive("most_norm", options.most_norm);
    std::optional<View<const f32>> norm;
    if (options.norm) norm = one_f32(request, *options.norm).storage<const f32>();
    if (parameters.empty()) return;
    const bool has_f16 = std::ranges::any_of(parameters, [](const Parameter& one) {
        return one.copy && one.copy->tensor().type == ElementType::f16;
    });
    with_type_of(request, parameters[0].gradient, [&]<class G> {
        request.with_type(halves, has_f16 ? ElementType::f16 : ElementType::bf16, [&]<class Copy> {
            Lists<G, Copy> all;
            for (const bool decays : {true, false}) {
                for (std::size_t nth = 0; nth < parameters.size(); ++nth) {
                    if (parameters[nth].decays == decays) all.add(request, nth, parameters[nth]);
                }
            }
            const auto decayed = static_cast<std::size_t>(std::ranges::count(parameters, true, &Parameter::decays));
            cubex_ops_optimiser::adamw(stream,
                                       all.weights,
                                       all.gradients,
                                       all.means,
                                       all.squares,
                                       all.copies,
                                       norm,
                                       most,
                                       rate,
                                       betas,
                                       epsilon,
                                       decay,
                                       decayed,
                                       step);
        });
    });
}

}  // namespace cubex::ops
