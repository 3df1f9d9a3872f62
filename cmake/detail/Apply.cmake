# Gives the outcome to each scope that includes the module or enables CUDA.
include_guard(GLOBAL)

include("${CMAKE_CURRENT_LIST_DIR}/Select.cmake")

# Sets RESULT to the value for CMAKE_CUDA_ARCHITECTURES. Reads the fragment's variables. Where that
# cannot do, on CMake 3.17 or for 86(80), Settle.cmake gives each target the flags.
function(_cuda_archsel_spell result)
  get_property(kept GLOBAL PROPERTY _CUDA_ARCHSEL_KEPT)
  set(item "[0-9]+[af]?(-real|-virtual)?")
  set(value "${CUDA_ARCH_CMAKE}")
  if(kept MATCHES "^${item}(;${item})*$"
     OR (kept MATCHES "^all(-major)?$" AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.23))
    set(value "${kept}")
  endif()
  if(value STREQUAL "")
    set(value OFF)
  endif()
  set(${result} "${value}" PARENT_SCOPE)
endfunction()

# Sets what has to wait until CUDA is enabled, in the scope that called the function that this
# stands in. Any earlier, CMAKE_CUDA_FLAGS would lose CUDAFLAGS and the platform's own flags.
macro(_cuda_archsel_export_flags)
  # The version changes every command line, so that a new toolkit at the old path rebuilds all.
  get_property(build GLOBAL PROPERTY _CUDA_ARCHSEL_BUILD)
  string(REGEX REPLACE " -DCUDA_ARCHSEL_TOOLKIT=[^ ]*" "" flags "${CMAKE_CUDA_FLAGS}")
  set(CMAKE_CUDA_FLAGS "${flags} -DCUDA_ARCHSEL_TOOLKIT=${build}" PARENT_SCOPE)
  # A target's options do not reach its device link.
  if(CMAKE_VERSION VERSION_LESS 3.18 OR NOT architectures)
    string(REPLACE ";" " " flags "${CUDA_ARCH_GENCODE}")
    foreach(rule CMAKE_CUDA_DEVICE_LINK_EXECUTABLE CMAKE_CUDA_DEVICE_LINK_LIBRARY)
      string(REGEX REPLACE "( -gencode=[^ ]+)* -dlink" " ${flags} -dlink" command "${${rule}}")
      set(${rule} "${command}" PARENT_SCOPE)
    endforeach()
  endif()
endmacro()

# Sets the results in the scope that called the function that this stands in.
macro(_cuda_archsel_export)
  get_property(outcome GLOBAL PROPERTY _CUDA_ARCHSEL_OUTCOME)
  set(_CUDA_ARCHSEL_APPLIED TRUE PARENT_SCOPE)
  get_property(guard GLOBAL PROPERTY _CUDA_ARCHSEL_GUARD_ANY)
  set(CUDA_ARCHSEL_GUARD_COMMAND "${guard}" PARENT_SCOPE)
  set(CUDA_ARCH_FOUND TRUE PARENT_SCOPE)
  set(CUDA_ARCH_SELECTED FALSE PARENT_SCOPE)
  if(outcome STREQUAL "none")
    set(CUDA_ARCH_FOUND FALSE PARENT_SCOPE)
  elseif(outcome STREQUAL "selected")
    set(CUDA_ARCH_SELECTED TRUE PARENT_SCOPE)
  endif()
  get_property(dialect GLOBAL PROPERTY _CUDA_ARCHSEL_DIALECT)
  if(outcome STREQUAL "selected" AND NOT dialect)
    include("${CMAKE_BINARY_DIR}/cuda-archsel/CudaArch.cmake")
    foreach(name BIN PTX GENCODE CMAKE GPUS TOOLKIT_VERSION)
      set(CUDA_ARCH_${name} "${CUDA_ARCH_${name}}" PARENT_SCOPE)
    endforeach()
    # Only normal variables are set: a cached one would look like the user's at the next configure.
    _cuda_archsel_spell(architectures)
    set(CMAKE_CUDA_ARCHITECTURES "${architectures}" PARENT_SCOPE)
    set(_CUDA_ARCHSEL_GIVEN "${architectures}" PARENT_SCOPE)
    if(CMAKE_CUDA_INFORMATION_LOADED)
      _cuda_archsel_export_flags()
    endif()
  endif()
endmacro()

# Sets the results in the calling scope, once they are known.
function(_cuda_archsel_apply)
  get_property(started GLOBAL PROPERTY _CUDA_ARCHSEL_STARTED)
  if(started)
    _cuda_archsel_export()
  endif()
endfunction()

# Sets RESULT to whether the calling scope has no architectures but ours, or CMake's default.
function(_cuda_archsel_scope_is_ours result)
  set(value "${CMAKE_CUDA_ARCHITECTURES}")
  get_property(user_list GLOBAL PROPERTY _CUDA_ARCHSEL_USER_LIST)
  if(value STREQUAL "" OR value STREQUAL "${_CUDA_ARCHSEL_GIVEN}" OR value STREQUAL "${user_list}"
     OR (NOT _CUDA_ARCHSEL_APPLIED AND value STREQUAL "$CACHE{_CUDA_ARCHSEL_CMAKE_DEFAULT}"))
    set(${result} TRUE PARENT_SCOPE)
  else()
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# A variable_watch() callback: enable_language(CUDA) is about to identify the compiler. Some CMake
# versions refuse a suffix such as 100f at this point only, so it is hidden until CUDA is enabled.
function(_cuda_archsel_on_identification variable access)
  # The variable is set once more after CUDA is enabled, when the compiler's test is saved.
  if(access MATCHES "MODIFIED_ACCESS" AND NOT CMAKE_CUDA_INFORMATION_LOADED
     AND CMAKE_CUDA_ARCHITECTURES MATCHES "[0-9][af]")
    string(REGEX REPLACE "([0-9])[af]" "\\1" plain "${CMAKE_CUDA_ARCHITECTURES}")
    set(_CUDA_ARCHSEL_HIDDEN "${CMAKE_CUDA_ARCHITECTURES}" PARENT_SCOPE)
    set(CMAKE_CUDA_ARCHITECTURES "${plain}" PARENT_SCOPE)
  endif()
endfunction()

# A variable_watch() callback: CUDA is enabled in the calling scope, and its compiler is certain.
function(_cuda_archsel_on_enabled variable access)
  if(NOT access MATCHES "MODIFIED_ACCESS")
    return()
  endif()
  _cuda_archsel_note_cached_list()
  if(_CUDA_ARCHSEL_HIDDEN)
    set(CMAKE_CUDA_ARCHITECTURES "${_CUDA_ARCHSEL_HIDDEN}")
    set(CMAKE_CUDA_ARCHITECTURES "${_CUDA_ARCHSEL_HIDDEN}" PARENT_SCOPE)
    unset(_CUDA_ARCHSEL_HIDDEN PARENT_SCOPE)
  endif()
  get_property(nvcc GLOBAL PROPERTY _CUDA_ARCHSEL_NVCC)
  _cuda_archsel_compiler_differs("${nvcc}" differs)
  get_property(outcome GLOBAL PROPERTY _CUDA_ARCHSEL_OUTCOME)
  if(differs AND outcome STREQUAL "selected")
    message(STATUS "cuda-archsel: CUDA was enabled with ${CMAKE_CUDA_COMPILER}, so selecting again")
    _cuda_archsel_run_selection()
  endif()
  _cuda_archsel_scope_is_ours(is_ours)
  if(is_ours)
    _cuda_archsel_export()
  endif()
endfunction()

# Watches enable_language(CUDA), wherever it will be called.
function(_cuda_archsel_watch_enabling)
  variable_watch(CMAKE_CUDA_COMPILER_ID_RUN _cuda_archsel_on_identification)
  variable_watch(CMAKE_CUDA_INFORMATION_LOADED _cuda_archsel_on_enabled)
endfunction()
