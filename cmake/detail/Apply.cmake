# Gives the outcome to the scope that included the module.
include_guard(GLOBAL)

include("${CMAKE_CURRENT_LIST_DIR}/UserList.cmake")

# Sets RESULT to CMAKE_CUDA_FLAGS with our flags at the end, once.
function(_cuda_archsel_joined_flags result)
  string(REPLACE " ${_CUDA_ARCHSEL_FLAGS}" "" flags "${CMAKE_CUDA_FLAGS}")
  set(${result} "${flags} ${_CUDA_ARCHSEL_FLAGS}" PARENT_SCOPE)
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

# A variable_watch() callback: CUDA is enabled in the calling scope. Setting CMAKE_CUDA_FLAGS any
# earlier would discard CUDAFLAGS and the platform's own flags.
function(_cuda_archsel_on_enabled variable access)
  if(NOT access MATCHES "MODIFIED_ACCESS")
    return()
  endif()
  _cuda_archsel_note_cached_list()
  if(_CUDA_ARCHSEL_HIDDEN)
    set(CMAKE_CUDA_ARCHITECTURES "${_CUDA_ARCHSEL_HIDDEN}" PARENT_SCOPE)
    unset(_CUDA_ARCHSEL_HIDDEN PARENT_SCOPE)
  endif()
  if(_CUDA_ARCHSEL_FLAGS)
    _cuda_archsel_joined_flags(flags)
    set(CMAKE_CUDA_FLAGS "${flags}" PARENT_SCOPE)
  endif()
endfunction()

# Watches enable_language(CUDA), wherever it will be called.
function(_cuda_archsel_watch_enabling)
  get_property(watching GLOBAL PROPERTY _CUDA_ARCHSEL_WATCHING)
  if(NOT watching)
    set_property(GLOBAL PROPERTY _CUDA_ARCHSEL_WATCHING TRUE)
    variable_watch(CMAKE_CUDA_COMPILER_ID_RUN _cuda_archsel_on_identification)
    variable_watch(CMAKE_CUDA_INFORMATION_LOADED _cuda_archsel_on_enabled)
  endif()
endfunction()

# Sets ARCHITECTURES to the value for CMAKE_CUDA_ARCHITECTURES, and FLAGS to what CMAKE_CUDA_FLAGS
# needs besides. Reads the fragment's variables.
function(_cuda_archsel_spell architectures flags)
  get_property(kept GLOBAL PROPERTY _CUDA_ARCHSEL_KEPT)
  get_property(build GLOBAL PROPERTY _CUDA_ARCHSEL_BUILD)
  set(item "[0-9]+[af]?(-real|-virtual)?")
  set(value "${CUDA_ARCH_CMAKE}")
  if(kept MATCHES "^${item}(;${item})*$"
     OR (kept MATCHES "^all(-major)?$" AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.23))
    set(value "${kept}")
  endif()

  # The version changes every command line, so that a new toolkit at the old path rebuilds all.
  set(extra "-DCUDA_ARCHSEL_TOOLKIT=${build}")
  if(value STREQUAL "" OR CMAKE_VERSION VERSION_LESS 3.18)
    string(REPLACE ";" " " extra "${CUDA_ARCH_GENCODE};${extra}")
  endif()
  if(value STREQUAL "")
    set(value OFF)
  endif()
  set(${architectures} "${value}" PARENT_SCOPE)
  set(${flags} "${extra}" PARENT_SCOPE)
endfunction()

# Sets the results in the calling scope, unless it has inherited them.
function(_cuda_archsel_apply)
  get_property(outcome GLOBAL PROPERTY _CUDA_ARCHSEL_OUTCOME)
  if(NOT outcome OR _CUDA_ARCHSEL_APPLIED)
    return()
  endif()
  string(COMPARE NOTEQUAL "${outcome}" none found)
  string(COMPARE EQUAL "${outcome}" selected selected)
  set(_CUDA_ARCHSEL_APPLIED TRUE PARENT_SCOPE)
  foreach(name found selected)
    string(TOUPPER "CUDA_ARCH_${name}" variable)
    if(${name})
      set(${variable} TRUE PARENT_SCOPE)
    else()
      set(${variable} FALSE PARENT_SCOPE)
    endif()
  endforeach()
  if(found)
    _cuda_archsel_watch_enabling()
  endif()
  if(NOT selected)
    return()
  endif()

  include("${CMAKE_BINARY_DIR}/cuda-archsel/CudaArch.cmake")
  foreach(name BIN PTX GENCODE CMAKE GPUS TOOLKIT_VERSION)
    set(CUDA_ARCH_${name} "${CUDA_ARCH_${name}}" PARENT_SCOPE)
  endforeach()
  # Only normal variables are set: a cached one would look like the user's at the next configure.
  _cuda_archsel_spell(architectures _CUDA_ARCHSEL_FLAGS)
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" PARENT_SCOPE)
  set(_CUDA_ARCHSEL_FLAGS "${_CUDA_ARCHSEL_FLAGS}" PARENT_SCOPE)
  if(CMAKE_CUDA_INFORMATION_LOADED)
    _cuda_archsel_joined_flags(flags)
    set(CMAKE_CUDA_FLAGS "${flags}" PARENT_SCOPE)
  endif()
endfunction()
