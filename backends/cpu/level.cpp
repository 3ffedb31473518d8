#include "cpu/level.hpp"

#if defined(__x86_64__) || defined(_M_X64)
#include <array>
#include <initializer_list>
#ifdef _MSC_VER
#include <intrin.h>
#else
#include <cpuid.h>
#endif

namespace cubex::detail::cpu {
namespace {

enum Register : u8 { eax, ebx, ecx, edx };

std::array<u32, 4> identify(u32 leaf) {
    std::array<u32, 4> answer{};
#ifdef _MSC_VER
    __cpuidex(reinterpret_cast<int*>(answer.data()), static_cast<int>(leaf), 0);
#else
    __cpuid_count(leaf, 0, answer[eax], answer[ebx], answer[ecx], answer[edx]);
#endif
    return answer;
}

// The kinds of register that the operating system keeps for each thread.
u32 saved_registers() {
#ifdef _MSC_VER
    return static_cast<u32>(_xgetbv(0));
#else
    u32 low = 0;
    __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
    return low;
#endif
}

bool has_bits(u32 word, std::initializer_list<int> bits) {
    u32 wanted = 0;
    for (const int bit : bits) wanted |= 1U << bit;
    return (word & wanted) == wanted;
}

}  // namespace

// The levels are x86-64-v3 and x86-64-v4.
CpuLevel best_level() {
    // SSE3, SSSE3, FMA, CMPXCHG16B, SSE4.1, SSE4.2, MOVBE, POPCNT, XGETBV, AVX and F16C.
    if (identify(0)[eax] < 7 || !has_bits(identify(1)[ecx], {0, 9, 12, 13, 19, 20, 22, 23, 27, 28, 29}))
        return CpuLevel::baseline;
    const u32 later = identify(7)[ebx];
    const u32 saved = saved_registers();
    // BMI1, AVX2 and BMI2; LAHF and LZCNT; and registers of 128 and 256 bits.
    if (!has_bits(later, {3, 5, 8}) || !has_bits(identify(0x8000'0001)[ecx], {0, 5}) || !has_bits(saved, {1, 2}))
        return CpuLevel::baseline;
    // The parts F, DQ, CD, BW and VL; and masks, and registers of 512 bits.
    return has_bits(later, {16, 17, 28, 30, 31}) && has_bits(saved, {5, 6, 7}) ? CpuLevel::avx512 : CpuLevel::avx2;
}

}  // namespace cubex::detail::cpu
#else
cubex::detail::CpuLevel cubex::detail::cpu::best_level() { return CpuLevel::baseline; }
#endif
