// The host side of cubex: devices, their memory, and the streams that kernels are launched on.
#pragma once
#include <cubex/ir/elements.hpp>
#include <cubex/runtime/buffer.hpp>
#include <cubex/runtime/device.hpp>
#include <cubex/runtime/error.hpp>
#include <cubex/runtime/event.hpp>
#include <cubex/runtime/geometry.hpp>
#include <cubex/runtime/graph.hpp>
#include <cubex/runtime/indirect.hpp>
#include <cubex/runtime/launches.hpp>
#include <cubex/runtime/stream.hpp>
#include <cubex/runtime/tensor.hpp>
#include <cubex/runtime/view.hpp>
