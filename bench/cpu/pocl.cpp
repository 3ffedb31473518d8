#include "cpu/pocl.hpp"

#include <dlfcn.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace pocl {
namespace {

constexpr const char* source = R"(
kernel void gelu(global const float4* x, global float4* y, int size) {
    const float4 v = x[get_global_id(0)];
    y[get_global_id(0)] = v * (erf(v / M_SQRT2_F) + 1) / 2;
}

#define REDUCE(value, join)                                           \
    parts[unit] = value;                                              \
    barrier(CLK_LOCAL_MEM_FENCE);                                     \
    for (int reach = 128; reach > 0; reach /= 2) {                    \
        if (unit < reach) parts[unit] = join(parts[unit], parts[unit + reach]); \
        barrier(CLK_LOCAL_MEM_FENCE);                                 \
    }                                                                 \
    value = parts[0];                                                 \
    barrier(CLK_LOCAL_MEM_FENCE);
#define ADD(a, b) (a + b)

kernel void softmax(global const float* x, global float* y, int size) {
    local float parts[256];
    const int unit = get_local_id(0);
    const size_t row = get_group_id(0) * size;
    float peak = -INFINITY, total = 0;
    for (int c = unit; c < size; c += 256) peak = fmax(peak, x[row + c]);
    REDUCE(peak, fmax)
    for (int c = unit; c < size; c += 256) total += exp(x[row + c] - peak);
    REDUCE(total, ADD)
    for (int c = unit; c < size; c += 256) y[row + c] = exp(x[row + c] - peak) / total;
}

kernel void matmul(global const float* a, global const float* b, global float* c, int n) {
    local float a_tile[64][16], b_tile[16][64];
    const int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 64, top = get_group_id(1) * 64;
    float sums[4][4] = {0};
    for (int first = 0; first < n; first += 16) {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            a_tile[y + 16 * i][x] = a[(top + y + 16 * i) * n + first + x];
            b_tile[y][x + 16 * i] = b[(first + y) * n + left + x + 16 * i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int k = 0; k < 16; ++k) {
#pragma unroll
            for (int e = 0; e < 16; ++e) sums[e / 4][e % 4] += a_tile[y + 16 * (e / 4)][k] * b_tile[k][x + 16 * (e % 4)];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int e = 0; e < 16; ++e) c[(top + y + 16 * (e / 4)) * n + left + x + 16 * (e % 4)] = sums[e / 4][e % 4];
}
)";

// From the OpenCL specification.
constexpr unsigned platform_name = 0x902;
constexpr std::uint64_t cpu_type = 2;
constexpr std::uint64_t copies_host_memory = 1 << 5;
constexpr std::size_t none = 0;

void* library() {
    static void* const opened = dlopen("libOpenCL.so.1", RTLD_NOW);
    return opened;
}

template <class Result, class... Args> Result call(const char* name, Args... args) {
    return reinterpret_cast<Result (*)(Args...)>(dlsym(library(), name))(args...);
}

template <class... Args> void require(const char* name, Args... args) {
    if (const int error = call<int>(name, args...)) throw std::runtime_error(name + (" gave " + std::to_string(error)));
}

template <class... Args> std::shared_ptr<void> create(const char* name, const char* release, Args... args) {
    void* const made = call<void*>(name, args..., nullptr);
    if (made == nullptr) throw std::runtime_error(name + std::string(" failed"));
    return {made, [=](void* handle) { call<int>(release, handle); }};
}

void* find_device() {
    std::array<void*, 8> platforms{};
    if (library() == nullptr || call<int>("clGetPlatformIDs", 8U, platforms.data(), nullptr) != 0) return nullptr;
    for (void* const platform : platforms) {
        char name[128] = {};
        void* device = nullptr;
        if (platform != nullptr) require("clGetPlatformInfo", platform, platform_name, sizeof name, &name, nullptr);
        if (std::string_view(name) == "Portable Computing Language" &&
            call<int>("clGetDeviceIDs", platform, cpu_type, 1U, &device, nullptr) == 0)
            return device;
    }
    return nullptr;
}

}  // namespace

bool is_installed() { return find_device() != nullptr; }

Kernel::Kernel(const char* name, const std::vector<std::vector<float>>& inputs, std::size_t outputs, int size,
               Sizes grid, Sizes group)
    : outputs_(outputs), grid_(grid), group_(group) {
    void* const device = find_device();
    context_ = create("clCreateContext", "clReleaseContext", nullptr, 1U, &device, nullptr, nullptr);
    queue_ = create("clCreateCommandQueue", "clReleaseCommandQueue", context_.get(), device, std::uint64_t{0});
    program_ = create("clCreateProgramWithSource", "clReleaseProgram", context_.get(), 1U, &source, nullptr);
    require("clBuildProgram", program_.get(), 1U, &device, "", nullptr, nullptr);
    kernel_ = create("clCreateKernel", "clReleaseKernel", program_.get(), name);

    unsigned next = 0;
    const auto pass = [&](const std::vector<float>& values) {
        buffers_.push_back(create("clCreateBuffer",
                                  "clReleaseMemObject",
                                  context_.get(),
                                  copies_host_memory,
                                  values.size() * sizeof(float),
                                  values.data()));
        void* const buffer = buffers_.back().get();
        require("clSetKernelArg", kernel_.get(), next++, sizeof buffer, &buffer);
    };
    for (const std::vector<float>& input : inputs) pass(input);
    pass(std::vector<float>(outputs));
    require("clSetKernelArg", kernel_.get(), next, sizeof size, &size);
}

void Kernel::queue() const {
    require("clEnqueueNDRangeKernel",
            queue_.get(),
            kernel_.get(),
            2U,
            nullptr,
            grid_.data(),
            group_.data(),
            0U,
            nullptr,
            nullptr);
}

void Kernel::wait() const { require("clFinish", queue_.get()); }

std::vector<float> Kernel::download() const {
    std::vector<float> values(outputs_);
    require("clEnqueueReadBuffer",
            queue_.get(),
            buffers_.back().get(),
            1U,
            none,
            outputs_ * sizeof(float),
            values.data(),
            0U,
            nullptr,
            nullptr);
    return values;
}

}  // namespace pocl
