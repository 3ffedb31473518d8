// One layer of a model, raced beside PyTorch's best way to run it. Each side replays a graph of the same calls.
#pragma once
#include "ops/matrix.hpp"

namespace bench {

using Extents = std::vector<std::size_t>;

// Random elements, in copies that a graph's calls take turns among so that they do not stay in the cache.
template <class T> class Copies {
public:
    Copies(const cubex::Device& device, std::size_t size, std::size_t count, cubex::u64 seed)
        : device_(device), size_(size), pitch_((size + 255) / 256 * 256), all_(device, {count, pitch_}) {
        if constexpr (sizeof(T) == 1) {
            const double spread = std::is_same_v<T, cubex::i8> ? 100 : 1;
            const Matrix<cubex::f16> wide(device, {count, pitch_}, -spread, spread, seed);
            cubex::ops::cast(device.stream(), wide.flat(), all_.flat());
        } else {
            cubex::ops::uniform(device.stream(), all_.flat(), {seed}, -1, 1);
        }
    }
    // Poisoned, for an output.
    Copies(const cubex::Device& device, std::size_t size)
        : device_(device), size_(size), pitch_(size), all_(device, {1, size}) {}

    [[nodiscard]] cubex::View<T> operator[](std::size_t copy) const { return all_.flat().view(copy * pitch_, size_); }

    // Of the first copy.
    [[nodiscard]] Numbers part(std::size_t first, std::size_t count) const { return all_.part(first, count); }
    [[nodiscard]] Numbers part(std::size_t first, std::array<std::size_t, 4> shape,
                               std::array<std::size_t, 4> strides) const {
        const Matrix<T> dense(device_, {shape[0] * shape[1], shape[2] * shape[3]});
        cubex::ops::copy(device_.stream(),
                         tensor(all_.flat().view(first, size_ - first), shape, strides),
                         tensor(dense.flat(), shape));
        return dense.part(0, dense.flat().size());
    }

private:
    cubex::Device device_;
    std::size_t size_;
    std::size_t pitch_;
    Matrix<T> all_;
};

struct Run {
    std::function<void(const cubex::Stream&, std::size_t copy)> call;
    std::function<bool(benchmark::State&)> is_right;  // after one call, with the first copy
};

struct Layer {
    std::string name;  // FAMILY/...
    std::string kind;  // this, the type and the numbers are a request to model_peers.py
    std::string type;
    Extents numbers;
    std::size_t copied_bytes;  // of one copy
    double flops;              // or 0 if it is bound by memory
    std::size_t bytes;         // each input and each output once
    std::function<Run(const cubex::Device&, std::size_t copies)> make;
    // Unless it is null, `kind` only names the peer, which this makes on CUDA.
    std::function<Run(const cubex::Device&, std::size_t copies)> make_peer{};
};

void add(const Layer& layer, const std::string& suite = "models/");

template <class T> std::string name_of() { return cubex::element_name(cubex::element_type_of<T>); }
// As "2x3x4".
std::string crossed(const Extents& extents);

}  // namespace bench
