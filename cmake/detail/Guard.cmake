# Puts `cuda-archsel estimate --run` in front of every link.
#
# RULE_LAUNCH_LINK is the one hook that wraps a whole link with its output visible, for every
# language and for archives. It is set on each target at the end of the configure, because a
# project's own launcher, set at any time, would replace a global one.
include_guard(GLOBAL)

include("${CMAKE_CURRENT_LIST_DIR}/AtEnd.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Select.cmake")

# Reads and checks the guard's inputs, and records its command in _CUDA_ARCHSEL_GUARD_COMMAND.
function(_cuda_archsel_prepare_guard tool)
  string(TOUPPER "${CUDA_ARCHSEL_GUARD}" mode)
  if(mode MATCHES "^(OFF|0|FALSE|NO)$")
    return()
  elseif(NOT mode MATCHES "^(WARN|ERROR|ON|1|TRUE|YES)?$")
    _cuda_archsel_report(FATAL_ERROR "\
cuda-archsel: error: CUDA_ARCHSEL_GUARD is '${CUDA_ARCHSEL_GUARD}' [bad-input]
  fix: set it to WARN, ERROR or OFF")
  endif()

  _cuda_archsel_settings_file(settings)
  set(command "${tool}" estimate --quiet --strict=off "--config=${settings}")
  if(NOT "${CUDA_ARCHSEL_LIMIT}" STREQUAL "")
    list(APPEND command "--limit=${CUDA_ARCHSEL_LIMIT}")
  endif()
  # A bad limit is reported here, once, and not at every link.
  execute_process(COMMAND ${command} -- nothing RESULT_VARIABLE status ERROR_VARIABLE messages
                  ENCODING UTF8)
  if(NOT status STREQUAL "0")
    _cuda_archsel_translate("${messages}" messages)
    _cuda_archsel_report(FATAL_ERROR "${messages}")
  endif()
  if(mode STREQUAL "ERROR")
    list(APPEND command --stop)
  endif()

  if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(STATUS "cuda-archsel: ${CMAKE_GENERATOR} has no hook for links, so they are not "
                   "guarded; Ninja has [guard-inactive]")
  elseif(command MATCHES "[$`\"<>]")
    message(WARNING "cuda-archsel: links are not guarded, because a build rule cannot hold the "
                    "characters $`\"<> in a path: ${command} [guard-inactive]")
  else()
    set_property(GLOBAL PROPERTY _CUDA_ARCHSEL_GUARD_COMMAND "${command}")
  endif()
endfunction()

# Sets RESULT to the launcher that TARGET has from itself, its folders or the whole project.
function(_cuda_archsel_own_launcher target result)
  get_property(launcher TARGET "${target}" PROPERTY RULE_LAUNCH_LINK)
  get_property(folder TARGET "${target}" PROPERTY SOURCE_DIR)
  while("${launcher}" STREQUAL "" AND folder)
    get_property(launcher DIRECTORY "${folder}" PROPERTY RULE_LAUNCH_LINK)
    get_property(folder DIRECTORY "${folder}" PROPERTY PARENT_DIRECTORY)
  endwhile()
  if("${launcher}" STREQUAL "")
    get_property(launcher GLOBAL PROPERTY RULE_LAUNCH_LINK)
  endif()
  set(${result} "${launcher}" PARENT_SCOPE)
endfunction()

# Guards every target that links or archives.
function(_cuda_archsel_guard_targets)
  get_property(command GLOBAL PROPERTY _CUDA_ARCHSEL_GUARD_COMMAND)
  if(NOT command)
    return()
  endif()
  string(REPLACE ";" "\" \"" guard "\"${command}\" --run --")
  _cuda_archsel_targets_under("${CMAKE_SOURCE_DIR}" targets EXECUTABLE SHARED_LIBRARY
                              MODULE_LIBRARY STATIC_LIBRARY)
  foreach(target IN LISTS targets)
    _cuda_archsel_own_launcher("${target}" launcher)
    # A compiler cache must see the compiler next, and shell syntax must come first.
    if(launcher MATCHES "^ *([A-Za-z_][A-Za-z0-9_]*=|(time|exec) )|[&|;]")
      set_property(TARGET "${target}" PROPERTY RULE_LAUNCH_LINK "${launcher} ${guard}")
    else()
      set_property(TARGET "${target}" PROPERTY RULE_LAUNCH_LINK "${guard} ${launcher}")
    endif()
  endforeach()
endfunction()
