cmake_minimum_required(VERSION 3.17...4.0)
project(sample LANGUAGES CXX)

# An installed cuda-archsel if there is one, else the checkout that this sample is in.
find_package(CudaArch QUIET)
if(NOT CudaArch_FOUND)
  list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake")
endif()

include(CudaArch)
if(NOT CUDA_ARCH_FOUND)
  message(STATUS "There is no CUDA toolkit, so the sample is not built")
  return()
endif()

set(CMAKE_CUDA_STANDARD 14)
enable_language(CUDA)
add_executable(sample main.cu)
