// Sampling along one, two and three axes.
#include <cubex/kernels/sample.hpp>

#include "common/exports.hpp"
#include "sample/types.hpp"

using namespace cubex_ops;

int main(int argc, char** argv) {
    constexpr auto of_any_rank = []<class T> { return variants(sample<T, 1>(), sample<T, 2>(), sample<T, 3>()); };
    return export_all(argc, argv, launcher_for("sample", of_any_rank, built(sampled)));
}
