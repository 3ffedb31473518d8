// Attention to a paged KV cache, and what fills it.
#include <cubex/kernels/attention.hpp>

#include "common/exports.hpp"

using namespace cubex_ops;

namespace {

template <class T, class Cached> constexpr auto attend() {
    return variants(paged_attention<T, Cached, 64>(), paged_attention<T, Cached, 128>());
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
