#pragma once
#include <cubex/runtime.hpp>
#include <iostream>

/// Waits for a buffer, and prints it on one line.
template <class T> void show(const cubex::Buffer<T>& buffer) {
    for (const T& value : buffer.download()) std::cout << value << ' ';
    std::cout << '\n';
}
