// Defines an operation with and without an axis, as `run({name, stream}, ..., input, axis, output)`.
#pragma once

#define CUBEX_WITH_AXIS(name, absent, run, ...)                                           \
    void name(const Stream& stream, const Input& input, const Output& output) {           \
        run({#name, stream}, __VA_ARGS__, input, absent, output);                         \
    }                                                                                     \
    void name(const Stream& stream, const Input& input, int axis, const Output& output) { \
        run({#name, stream}, __VA_ARGS__, input, axis, output);                           \
    }
