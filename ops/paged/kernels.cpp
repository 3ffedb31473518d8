// Attention to a paged KV cache, and what fills it.
#include <cubex/kernels/attention.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

namespace {

// A tanh by one exponential, whose error is absolute.
constexpr auto capped = fn<"capped">([](auto score, auto, auto, auto, auto, auto cap) {
    return if_(cap == 0_c, score, cap - fast::div(2_c * cap, fast::exp(score * (2_c / cap)) + 1_c));
});

template <class T, class Cached> constexpr auto attend() {
    using Cap = Scalar<"soft_cap", f32>;
    return variants(paged_attention<T, Cached, 64, Cap>(capped), paged_attention<T, Cached, 128, Cap>(capped));
}

}  // namespace

int main(int argc, char** argv) {
    constexpr auto all = built(narrow_floats);
    constexpr auto beside_fp8 = built(Among<bf16>{});
    return export_all(argc,
                      argv,
                      launcher_for(
                          "attend",
                          []<class T> { return attend<T, T>(); },
                          all),
                      launcher_for(
                          "attend_to_fp8",
                          []<class T> { return attend<T, e4m3>(); },
                          beside_fp8),
                      launcher_for(
                          "write",
                          []<class T> { return variants(write_pages<T, T>(), write_pages<T, e4m3>()); },
                          all),
                      launcher_for("rotary", []<class T> { return rotary<T>(); }, all));
}
