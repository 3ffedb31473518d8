cmake_minimum_required(VERSION 3.20)
project(consumer CXX)

find_package(cubex REQUIRED)
cubex_add_kernels(kernels kernels.cpp)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE kernels)
