// CUB, Thrust and a plain kernel, on a CUDA stream. Values are f32, and keys and offsets u32.
#pragma once

namespace peer {

struct Segments {
    void* stream;
    void* offsets;
    void* keys;  // the segment of each element
    int count;
    int segments;
};

void segmented_sum(const Segments& all, const void* values, void* sums);
void sum_by_key(const Segments& all, const void* values, void* sums);
void scan_by_key(const Segments& all, const void* values, void* sums);
void segmented_sort(const Segments& all, const void* keys, void* sorted);
void unique(const Segments& all, const void* unused, void* kept);
void lower_bounds(void* stream, const void* sorted, int length, const void* values, int count, void* places);
// Multiplies each row of complex numbers, whose length is even, by `factors`.
void multiply_rows(void* stream, void* rows, const void* factors, int count, int length);

}  // namespace peer
