# Turns the CUDA_ARCHSEL_* and CUDA_ARCH_* inputs into the tool's flags.
include_guard(GLOBAL)

include("${CMAKE_CURRENT_LIST_DIR}/Common.cmake")

# Appends FLAG=VALUE to the list `arguments`, unless VALUE is empty.
function(_cuda_archsel_add_flag flag value)
  if(NOT value STREQUAL "")
    string(REPLACE ";" "," value "${value}")
    set(arguments ${arguments} "${flag}=${value}" PARENT_SCOPE)
  endif()
endfunction()

# Keeps CUDA_ARCHSEL_GPUS in the environment from one configure to the next, which the build tool
# may start in another shell. An empty value forgets it.
function(_cuda_archsel_remember_environment)
  if(DEFINED ENV{CUDA_ARCHSEL_GPUS})
    set(_CUDA_ARCHSEL_ENVIRONMENT_GPUS "$ENV{CUDA_ARCHSEL_GPUS}" CACHE INTERNAL "Its last value")
  elseif(NOT "${_CUDA_ARCHSEL_ENVIRONMENT_GPUS}" STREQUAL "")
    set(ENV{CUDA_ARCHSEL_GPUS} "${_CUDA_ARCHSEL_ENVIRONMENT_GPUS}")
  endif()
endfunction()

# Sets RESULT to the value for --gpus. LIST_GIVEN tells whether there is a list to keep.
function(_cuda_archsel_named_gpus list_given result)
  string(TOLOWER "${CUDA_ARCH_NAME}" name)
  if(name STREQUAL "manual" AND NOT list_given)
    _cuda_archsel_report(FATAL_ERROR "\
cuda-archsel: error: CUDA_ARCH_NAME is Manual, but no list of architectures is given [bad-input]
  fix: add -DCUDA_ARCH_BIN=80,86, or use -DCUDA_ARCH_NAME=Auto")
  endif()
  if(NOT "${CUDA_ARCHSEL_GPUS}" STREQUAL "" OR list_given OR name MATCHES "^(auto|manual)$")
    set(${result} "${CUDA_ARCHSEL_GPUS}" PARENT_SCOPE)
    set_property(GLOBAL PROPERTY _CUDA_ARCHSEL_GPUS_VARIABLE CUDA_ARCHSEL_GPUS)
  else()
    set_property(GLOBAL PROPERTY _CUDA_ARCHSEL_GPUS_VARIABLE
                                 "CUDA_ARCH_NAME (Auto, All, Manual or a generation)")
    set(${result} "${CUDA_ARCH_NAME}" PARENT_SCOPE)
  endif()
endfunction()

# Sets RESULT to the flags for the targets and the rules, and KEPT to the variables whose list is to
# be kept, or "". USER_LIST is the user's CMAKE_CUDA_ARCHITECTURES.
function(_cuda_archsel_selection_arguments user_list result kept)
  set(arguments "")
  set(source "")
  if(NOT user_list STREQUAL "" AND NOT user_list STREQUAL "native")
    set(source CMAKE_CUDA_ARCHITECTURES)
    _cuda_archsel_add_flag(--arch-list "${user_list}")
    if(NOT "${CUDA_ARCH_BIN}${CUDA_ARCH_PTX}" STREQUAL "")
      message(WARNING "cuda-archsel: CMAKE_CUDA_ARCHITECTURES is kept, and CUDA_ARCH_BIN and "
                      "CUDA_ARCH_PTX are not used. To use them, add -UCMAKE_CUDA_ARCHITECTURES.")
    endif()
  elseif(NOT "${CUDA_ARCH_BIN}${CUDA_ARCH_PTX}" STREQUAL "")
    set(source "CUDA_ARCH_BIN and CUDA_ARCH_PTX")
    _cuda_archsel_add_flag(--arch-bin "${CUDA_ARCH_BIN}")
    _cuda_archsel_add_flag(--arch-ptx "${CUDA_ARCH_PTX}")
  endif()
  _cuda_archsel_remember_environment()
  _cuda_archsel_named_gpus("${source}" gpus)
  _cuda_archsel_add_flag(--gpus "${gpus}")
  if(user_list STREQUAL "native")
    _cuda_archsel_add_flag(--gpus native)
  endif()

  foreach(profile IN LISTS CUDA_ARCHSEL_PROFILE)
    get_filename_component(profile "${profile}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
    _cuda_archsel_add_flag(--profile "${profile}")
  endforeach()
  foreach(name FALLBACK POLICY FEATURES PTX MIN_ARCH SUPPORTED EXCLUDE KEEP DRIVER TIMEOUT
               VISIBLE_ONLY)
    string(TOLOWER "--${name}" flag)
    string(REPLACE "_" "-" flag "${flag}")
    _cuda_archsel_add_flag(${flag} "${CUDA_ARCHSEL_${name}}")
  endforeach()
  _cuda_archsel_is_cross(cross)
  if(cross)
    list(APPEND arguments --no-detect)
  endif()
  set(${result} "${arguments}" PARENT_SCOPE)
  set(${kept} "${source}" PARENT_SCOPE)
endfunction()
