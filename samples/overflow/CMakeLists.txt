# A DLL as large as the one whose link ended in
#   LNK1248: image size (8046A000) exceeds maximum allowable size (80000000)
# lld-link writes such an image without a word, and Windows cannot load it. See ./run.
cmake_minimum_required(VERSION 3.17...4.0)
project(overflow LANGUAGES C)

find_package(CudaArch QUIET)
if(NOT CudaArch_FOUND)
  list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake")
endif()
# The device code here is made up, so there is nothing to select, and no toolkit is needed.
set(CUDA_ARCHSEL_SELECT OFF)
set(CUDA_ARCHSEL_DRIVER 580)
include(CudaArch)

set(OVERFLOW_ARCHS "35;50;52;60;61;70;75;80" CACHE STRING "The architectures in the objects")
set(objects "")
foreach(part operators kernels inference)
  add_custom_command(
    OUTPUT ${part}.obj
    COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/make_object.py" ${part}.obj ${OVERFLOW_ARCHS}
    DEPENDS make_object.py
    COMMENT "Making ${part}.obj, a sparse file"
    VERBATIM)
  list(APPEND objects ${part}.obj)
endforeach()

add_library(framework SHARED framework.c ${objects})
target_link_options(framework PRIVATE /noentry /nodefaultlib)
