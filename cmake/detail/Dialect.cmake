# Projects with architecture logic of their own get the selection in their own variables.
#
# Those are cached, because such a project's set(... CACHE ...) would remove a normal variable. Each
# is recorded, and taken out again at the next configure, so that it is never taken for the user's.
include_guard(GLOBAL)

include("${CMAKE_CURRENT_LIST_DIR}/Common.cmake")

# Removes the cache entries that the last configure set and nobody has changed since.
function(_cuda_archsel_forget_dialect)
  foreach(name IN LISTS _CUDA_ARCHSEL_DIALECT_VARIABLES)
    get_property(help CACHE ${name} PROPERTY HELPSTRING)
    if(help STREQUAL "Set by cuda-archsel"
       AND "$CACHE{${name}}" STREQUAL "$CACHE{_CUDA_ARCHSEL_SET_${name}}")
      unset(${name} CACHE)
    endif()
  endforeach()
  unset(_CUDA_ARCHSEL_DIALECT_VARIABLES CACHE)
endfunction()

# Sets RESULT to the dialect that is named or, in an INJECTED module, recognised. Else "".
function(_cuda_archsel_dialect injected result)
  string(TOLOWER "${CUDA_ARCHSEL_DIALECT}" dialect)
  string(TOLOWER "${CMAKE_PROJECT_NAME}" project)
  if(injected AND dialect STREQUAL "")
    file(GLOB list_files "${CMAKE_SOURCE_DIR}/CMakeLists.txt" "${CMAKE_SOURCE_DIR}/*/CMakeLists.txt"
         "${CMAKE_SOURCE_DIR}/cmake/cuda.cmake")
    set(marks "")
    foreach(list_file IN LISTS list_files)
      file(STRINGS "${list_file}" lines REGEX "^[^#]*(find_package *\\( *Torch|paddle_known_gpu)")
      string(APPEND marks "${lines}")
    endforeach()
    if(project MATCHES "^(paddle|opencv|torch|cutlass)$")
      set(dialect "${project}")
    elseif(marks MATCHES "paddle_known_gpu")
      set(dialect paddle)
    elseif(marks MATCHES "Torch[ )]" OR project STREQUAL "caffe2")
      set(dialect torch)
    endif()
  endif()
  if(dialect STREQUAL "cmake")
    set(dialect "")
  endif()
  set(${result} "${dialect}" PARENT_SCOPE)
endfunction()

# Sets RESULT to the variable through which the user has chosen in the project's own terms, or "".
function(_cuda_archsel_dialect_choice dialect result)
  set(name "")
  if(dialect STREQUAL "paddle" AND NOT "${CUDA_ARCH_NAME}" MATCHES "^(Auto|Manual)?$")
    set(name CUDA_ARCH_NAME)
  elseif(dialect STREQUAL "opencv" AND NOT "${CUDA_GENERATION}" MATCHES "^(Auto)?$")
    set(name CUDA_GENERATION)
  elseif(dialect STREQUAL "torch"
         AND NOT "${TORCH_CUDA_ARCH_LIST}$ENV{TORCH_CUDA_ARCH_LIST}" STREQUAL "")
    set(name TORCH_CUDA_ARCH_LIST)
  elseif(dialect STREQUAL "cutlass" AND NOT "${CUTLASS_NVCC_ARCHS}" STREQUAL "")
    set(name CUTLASS_NVCC_ARCHS)
  endif()
  set(${result} "${name}" PARENT_SCOPE)
endfunction()

# Caches NAME as VALUE, unless the user has given it. Paddle's own default, Auto, gives way.
function(_cuda_archsel_set_own name value)
  if("${${name}}" MATCHES "^(Auto)?$" OR name IN_LIST _CUDA_ARCHSEL_DIALECT_VARIABLES)
    set(${name} "${value}" CACHE STRING "Set by cuda-archsel" FORCE)
    set(_CUDA_ARCHSEL_SET_${name} "${value}" CACHE INTERNAL "What cuda-archsel set")
    set(_CUDA_ARCHSEL_DIALECT_VARIABLES ${_CUDA_ARCHSEL_DIALECT_VARIABLES} ${name}
        CACHE INTERNAL "The project's variables that cuda-archsel set")
  endif()
endfunction()

# Sets the variables of DIALECT from the tool's JSON.
function(_cuda_archsel_speak dialect json)
  _cuda_archsel_json_string("${json}" spelling spelling)
  if(dialect STREQUAL "torch")
    set(spelling "-DTORCH_CUDA_ARCH_LIST=${spelling}")
  elseif(NOT spelling MATCHES "^-D")
    _cuda_archsel_set_own(CUDA_ARCH_SPELLING "${spelling}")
    return()
  endif()
  while(spelling MATCHES "^ ?-D([A-Za-z0-9_]+)=([^ ]*)(.*)")
    set(spelling "${CMAKE_MATCH_3}")
    _cuda_archsel_set_own(${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
  endwhile()

  # CUTLASS adds PTX to every architecture, or to none.
  if(dialect STREQUAL "cutlass" AND json MATCHES "\"ptx\": \\[\\]")
    _cuda_archsel_set_own(CUTLASS_NVCC_EMBED_PTX OFF)
    get_property(images GLOBAL PROPERTY _CUDA_ARCHSEL_IMAGES)
    list(FILTER images INCLUDE REGEX "^sm_")
    set_property(GLOBAL PROPERTY _CUDA_ARCHSEL_IMAGES "${images}")
  endif()
endfunction()
