// A stand-in for NVIDIA's driver, which lists one GPU and runs nothing.
#pragma once

// `version` is as 13000 for CUDA 13.0.
extern "C" void mock_gpu(int architecture, int version);
