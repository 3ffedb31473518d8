// Constants that a kernel stores, for both the kernel and the host.
#pragma once

// A row is: the type that is stored, the kernel's expression, and the host's number.
// clang-format off
#define LITERAL_ROWS(X) \
    X(u32, 0xFF_c, 255) X(u32, 0b101_c, 5) X(u32, 017_c, 15) X(u32, 4'294'967'295_c, 4294967295U) \
    X(i8, -128_c, -128) X(u8, 255_c, 255) X(i16, -32768_c, -32768) X(u16, 65535_c, 65535) \
    X(i32, -2147483648_c, -0x1p31L) X(i32, - -5_c, 5) X(i64, -9223372036854775808_c, -0x1p63L) \
    X(i64, -4294967297_c, -4294967297) X(i64, 9223372036854775807_c, 0x1p63L - 1) \
    X(u64, 18446744073709551615_c, 0x1p64L - 1) X(u64, 65536_c, 65536) X(i32, lit<-7>, -7) X(bool, lit<true>, 1) \
    X(f32, 0.1_c, 0.1F) X(f64, 0.1_c, 0.1) X(f16, 0.1_c, 0x1.998p-4) X(bf16, 0.1_c, 0x1.9Ap-4) \
    X(e4m3, 0.1_c, 0x1.Ap-4) X(e5m2, 0.1_c, 0x1.8p-4) X(f32, lit<0.1>, 0.1F) X(f64, lit<0.1F>, 0.1F) \
    X(f32, 1e10_c, 1e10F) X(f64, 1e22_c, 1e22) X(f64, 1e23_c, 1e23) X(f32, 0x1.8p-3_c, 0.1875) X(f32, .5_c, 0.5) \
    X(f32, 3_c, 3) X(f32, 16777217_c, 16777216) X(f64, 18446744073709551615_c, 0x1p64) X(f16, 65519_c, 65504) \
    X(f32, 3.4028235e38_c, 0x1.FFFFFEp127) X(f32, 1e-45_c, 0x1p-149) X(f64, 5e-324_c, 0x1p-1074) \
    X(f16, 6e-8_c, 0x1p-24) X(f32, 1e-60_c, 0) \
    /* Through a double, each of these would meet a tie and round down. */ \
    X(f32, 1.00000005960464477539062500000001_c, 1 + 0x1p-23) X(f16, 1.00048828125000000000001_c, 1 + 0x1p-10) \
    X(bf16, 1.00390625000000000000001_c, 1 + 0x1p-7) X(f32, 9007199791611905_c, 0x1p53 + 0x1p30) \
    X(f16, -0.0_c, -0.0) X(bf16, -0.0_c, -0.0) X(f32, -0.0_c, -0.0) X(f64, -0.0_c, -0.0) X(f32, -0_c, 0) \
    X(f32, lit<-0.0>, -0.0) X(f32, lit<-std::numeric_limits<double>::infinity()>, -HUGE_VAL)

#define INTEGER_LIMITS(X) X(max) X(min) X(bits)
#define FLOAT_LIMITS(X) \
    X(max) X(min) X(epsilon) X(min_positive) X(nan) X(digits) X(mantissa_digits) X(radix) \
    X(min_exp) X(max_exp) X(min_10_exp) X(max_10_exp)
// clang-format on
