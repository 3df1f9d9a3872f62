# Tells a list of architectures that the user gave from the default that CMake caches for nvcc.
include_guard(GLOBAL)

# Records the cached CMAKE_CUDA_ARCHITECTURES as CMake's default, if this is its first sight and it
# is that. An entry that is the user's gets another help string, as one from -D has already.
function(_cuda_archsel_note_cached_list)
  get_property(help CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  set(cached "$CACHE{CMAKE_CUDA_ARCHITECTURES}")
  if(NOT help STREQUAL "CUDA architectures")
    return()
  endif()

  set(default "")
  if(cached STREQUAL "$ENV{CUDAARCHS}")
    set(default "")
  elseif(DEFINED CACHE{_CUDA_ARCHSEL_CMAKE_DEFAULT})
    set(default "$CACHE{_CUDA_ARCHSEL_CMAKE_DEFAULT}")
  elseif(CMAKE_CUDA_COMPILER_PRODUCED_OUTPUT MATCHES "(-arch compute_|-target-cpu sm_)([0-9]+)")
    set(default "${CMAKE_MATCH_2}")
  elseif(cached MATCHES "^(20|30|52|75)$")
    # A build folder from before the module was added: these are nvcc's defaults since CUDA 7.
    file(GLOB identified "${CMAKE_BINARY_DIR}/CMakeFiles/*/CMakeCUDACompiler.cmake")
    if(identified)
      set(default "${cached}")
    endif()
  endif()

  if(cached STREQUAL default)
    set(_CUDA_ARCHSEL_CMAKE_DEFAULT "${cached}" CACHE INTERNAL "What CMake chose, not the user")
  else()
    set_property(CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING
                                                         "The CUDA architectures to keep")
  endif()
endfunction()

# Sets RESULT to the user's CMAKE_CUDA_ARCHITECTURES or CUDAARCHS, or to "".
function(_cuda_archsel_user_list result)
  set(known_before "$CACHE{_CUDA_ARCHSEL_CMAKE_DEFAULT}")
  _cuda_archsel_note_cached_list()
  # A project may have cached that very value with that very help string.
  if(NOT known_before STREQUAL "$CACHE{_CUDA_ARCHSEL_CMAKE_DEFAULT}")
    message(STATUS "The cached CMAKE_CUDA_ARCHITECTURES is taken for nvcc's default. If it is "
                   "meant, add -DCMAKE_CUDA_ARCHITECTURES=$CACHE{CMAKE_CUDA_ARCHITECTURES}")
  endif()
  get_property(help CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  if(help STREQUAL "CUDA architectures")
    # With the default out of the way, only a normal variable is left to be read.
    set(default "$CACHE{CMAKE_CUDA_ARCHITECTURES}")
    set_property(CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY VALUE "")
    set(given "${CMAKE_CUDA_ARCHITECTURES}")
    set_property(CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY VALUE "${default}")
  else()
    set(given "${CMAKE_CUDA_ARCHITECTURES}")
  endif()

  if(given STREQUAL "" AND NOT "$ENV{CUDAARCHS}" STREQUAL "")
    # Cached, as CMake 3.20 does, so that it outlasts the shell that ran the first configure.
    set(given "$ENV{CUDAARCHS}")
    set(CMAKE_CUDA_ARCHITECTURES "${given}" CACHE STRING "The CUDA architectures to keep" FORCE)
  endif()
  set(${result} "${given}" PARENT_SCOPE)
endfunction()
