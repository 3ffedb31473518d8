// CUB on the first GPU, in its default stream. Each keeps its scratch memory from call to call.
#pragma once

namespace peer {

void cub_wait();
void cub_sum(const void* floats, void* total, int count);
void cub_scan(const void* floats, void* sums, int count);
void cub_sort(const void* keys, void* sorted, int count);

}  // namespace peer
