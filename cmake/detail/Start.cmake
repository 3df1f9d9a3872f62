# Decides once per configure, at the first moment when that is possible.
include_guard(GLOBAL)

include("${CMAKE_CURRENT_LIST_DIR}/Apply.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AtEnd.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Guard.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Select.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Tool.cmake")

# Sets RESULT to whether MODULE was injected into a project that did not ask for it.
function(_cuda_archsel_is_injected module result)
  set(${result} FALSE PARENT_SCOPE)
  get_filename_component(module "${module}" REALPATH)
  foreach(file IN LISTS CMAKE_PROJECT_INCLUDE CMAKE_PROJECT_INCLUDE_BEFORE
               CMAKE_PROJECT_TOP_LEVEL_INCLUDES CMAKE_PROJECT_${PROJECT_NAME}_INCLUDE
               CMAKE_PROJECT_${PROJECT_NAME}_INCLUDE_BEFORE)
    get_filename_component(path "${file}" REALPATH)
    if(path STREQUAL module OR file STREQUAL "CudaArch")
      set(${result} TRUE PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# A variable_watch() callback: project() has read the toolchain file, and enabled no language yet.
macro(_cuda_archsel_on_system_loaded variable access)
  if("${access}" MATCHES "MODIFIED_ACCESS")
    get_property(_cuda_archsel_module GLOBAL PROPERTY _CUDA_ARCHSEL_WAITING)
    include("${_cuda_archsel_module}")
    unset(_cuda_archsel_module)
  endif()
endmacro()

# Sets RESULT to whether the decision has to wait for a toolchain file, and arranges for that.
function(_cuda_archsel_wait_for_toolchain module result)
  set(${result} FALSE PARENT_SCOPE)
  if(CMAKE_SYSTEM_LOADED OR "${CMAKE_TOOLCHAIN_FILE}$ENV{CMAKE_TOOLCHAIN_FILE}" STREQUAL "")
    return()
  endif()
  set(${result} TRUE PARENT_SCOPE)
  get_property(waiting GLOBAL PROPERTY _CUDA_ARCHSEL_WAITING)
  if(NOT waiting)
    set_property(GLOBAL PROPERTY _CUDA_ARCHSEL_WAITING "${module}")
    variable_watch(CMAKE_SYSTEM_LOADED _cuda_archsel_on_system_loaded)
  endif()
endfunction()

# Selects and sets up the guard. The outcome goes into global properties, for _cuda_archsel_apply().
function(_cuda_archsel_start module)
  get_property(started GLOBAL PROPERTY _CUDA_ARCHSEL_STARTED)
  get_property(in_try_compile GLOBAL PROPERTY IN_TRY_COMPILE)
  if(started OR in_try_compile)
    return()
  endif()
  _cuda_archsel_wait_for_toolchain("${module}" waiting)
  if(waiting)
    return()
  endif()
  set_property(GLOBAL PROPERTY _CUDA_ARCHSEL_STARTED TRUE)
  set_property(GLOBAL PROPERTY _CUDA_ARCHSEL_OUTCOME none)

  _cuda_archsel_is_injected("${module}" injected)
  _cuda_archsel_find_tool(${injected} tool)
  if(NOT tool)
    return()
  endif()
  _cuda_archsel_select("${tool}" ${injected})
  get_property(outcome GLOBAL PROPERTY _CUDA_ARCHSEL_OUTCOME)
  _cuda_archsel_only_guards(only_guards)
  if(only_guards OR NOT outcome STREQUAL "none")
    _cuda_archsel_prepare_guard("${tool}")
    _cuda_archsel_finish_at_end()
  endif()
endfunction()

# Does what has to wait until every target is known.
function(_cuda_archsel_finish)
  _cuda_archsel_guard_targets()
endfunction()
