cmake_minimum_required(VERSION 3.13)
project(consumer C CXX)

find_package(libptx 1.0 REQUIRED)
add_executable(from_c main.c)
target_link_libraries(from_c libptx::ptx)
add_executable(from_cpp main.cpp)
target_link_libraries(from_cpp libptx::ptx_shared)
