# Runs the selection, and records what came of it in global properties:
#
# _CUDA_ARCHSEL_OUTCOME  none (no toolkit), project (the choice is left to it) or selected
# _CUDA_ARCHSEL_KEPT     the user's CMAKE_CUDA_ARCHITECTURES, where that is what was selected
# _CUDA_ARCHSEL_BUILD    the toolkit's full version
include_guard(GLOBAL)

include("${CMAKE_CURRENT_LIST_DIR}/Arguments.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/UserList.cmake")

# Leaves the architectures to the project, and says WHY.
function(_cuda_archsel_leave_to_project why)
  set_property(GLOBAL PROPERTY _CUDA_ARCHSEL_OUTCOME project)
  message(STATUS "cuda-archsel: the project chooses its own CUDA architectures: ${why}")
endfunction()

# Passes on what the tool said on standard error.
function(_cuda_archsel_relay messages)
  if(messages MATCHES "cuda-archsel: warning: ")
    _cuda_archsel_report(WARNING "${messages}")
  elseif(NOT messages STREQUAL "")
    string(STRIP "${messages}" messages)
    message(STATUS "${messages}")
  endif()
endfunction()

# Binds CMake to the nvcc in the tool's JSON: left to itself, it might find another, or none.
function(_cuda_archsel_pin_compiler json)
  _cuda_archsel_json_string("${json}" nvcc nvcc)
  if(nvcc AND NOT CMAKE_CUDA_COMPILER AND "$ENV{CUDACXX}" STREQUAL ""
     AND NOT CMAKE_GENERATOR MATCHES "Visual Studio")
    file(TO_CMAKE_PATH "${nvcc}" nvcc)
    get_filename_component(nvcc "${nvcc}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
    set(CMAKE_CUDA_COMPILER "${nvcc}" CACHE FILEPATH "CUDA compiler" FORCE)
  endif()
endfunction()

# Has the build configure again when a file that the selection read changes.
function(_cuda_archsel_depend_on_inputs json)
  if(json MATCHES "\"inputs\": \\[(\"[^\n]*\")\\]")
    string(REGEX MATCHALL "\"([^\"\\\\]|\\\\.)*\"" quoted "${CMAKE_MATCH_1}")
    foreach(item IN LISTS quoted)
      _cuda_archsel_json_string("\"path\": ${item}" path path)
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    endforeach()
  endif()
endfunction()

# Handles a selection that found no GPU, and was given none.
function(_cuda_archsel_no_targets injected json messages)
  string(REGEX REPLACE "cuda-archsel: error: [^\n]*\n[^\n]*\n" "" causes "${messages}")
  set(why "no GPU was found, and none was named")
  _cuda_archsel_is_cross(cross)
  if(cross)
    set(why "this is a cross build, so the build machine's GPUs do not count, and none was named")
  endif()
  if(injected OR json MATCHES "\"code\": \"left-to-project\"")
    if(causes MATCHES "cuda-archsel: warning: ")
      _cuda_archsel_report(WARNING "${causes}")
    endif()
    _cuda_archsel_leave_to_project("${why} with CUDA_ARCHSEL_GPUS")
    return()
  endif()
  _cuda_archsel_report(FATAL_ERROR "${causes}cuda-archsel: error: ${why} [no-target]
  fix: add one of these
    -DCUDA_ARCHSEL_GPUS=T4,A100        the GPUs to build for; also read from the environment
    -DCUDA_ARCHSEL_PROFILE=fleet.csv   the output of `cuda-archsel detect` on those machines
    -DCMAKE_CUDA_ARCHITECTURES=80      an exact list
    -DCUDA_ARCHSEL_FALLBACK=all-major  the GPUs to build for when none is found
    -DCUDA_ARCHSEL_FALLBACK=project    leave the choice to the project")
endfunction()

# Records a selection that worked, and says what it is.
function(_cuda_archsel_accept json fragment kept user_list)
  _cuda_archsel_json_string("${json}" build build)
  _cuda_archsel_json_string("${json}" targets targets)
  set_property(GLOBAL PROPERTY _CUDA_ARCHSEL_OUTCOME selected)
  set_property(GLOBAL PROPERTY _CUDA_ARCHSEL_BUILD "${build}")
  if(kept STREQUAL "CMAKE_CUDA_ARCHITECTURES")
    set_property(GLOBAL PROPERTY _CUDA_ARCHSEL_KEPT "${user_list}")
  endif()

  include("${fragment}")
  string(REGEX REPLACE "-gencode=[^;]*,code=" "" images "${CUDA_ARCH_GENCODE}")
  string(REPLACE ";" " " images "${images}")
  string(REPLACE ";" ", " gpus "${CUDA_ARCH_GPUS}")
  string(REPLACE "--gpus" "the named GPUs" targets "${targets}")
  set(why "for ${gpus} (${targets})")
  if(kept)
    set(why "kept from ${kept}")
  endif()
  message(STATUS "cuda-archsel: ${images}, ${why}, with CUDA ${build}")
endfunction()

# Handles each exit STATUS of TOOL other than 0.
function(_cuda_archsel_selection_failed tool status injected json messages)
  if(status STREQUAL "4" AND messages MATCHES "no CUDA toolkit was found")
    _cuda_archsel_report_no_toolkit()
  elseif(status STREQUAL "4")
    _cuda_archsel_json_string("${json}" message why)
    message(STATUS "cuda-archsel: there is no usable CUDA toolkit: ${why}")
  elseif(status STREQUAL "3")
    _cuda_archsel_no_targets(${injected} "${json}" "${messages}")
  elseif(status MATCHES "^[12]$")
    _cuda_archsel_report(FATAL_ERROR "${messages}\
  In CMake, a flag such as --min-arch is the variable CUDA_ARCHSEL_MIN_ARCH, and --nvcc is \
CMAKE_CUDA_COMPILER.")
  else()
    _cuda_archsel_report(FATAL_ERROR "${messages}cuda-archsel: error: cannot run ${tool}: ${status}
  fix: set CUDA_ARCHSEL_EXECUTABLE to a cuda-archsel that was built for this machine")
  endif()
endfunction()

# Sets RESULT to why there is to be no selection, or to "".
function(_cuda_archsel_reason_to_abstain user_list result)
  _cuda_archsel_only_guards(only_guards)
  set(why "")
  if(only_guards)
    set(why "CUDA_ARCHSEL_SELECT is off")
  elseif(NOT user_list STREQUAL "" AND NOT user_list)
    set(why "CMAKE_CUDA_ARCHITECTURES is ${user_list}")
  endif()
  set(${result} "${why}" PARENT_SCOPE)
endfunction()

# Selects with TOOL. An INJECTED module does not stop a configure over GPUs that nobody named.
function(_cuda_archsel_select tool injected)
  # check_language(CUDA) has looked already, and the project will go by that.
  if(CMAKE_CUDA_COMPILER MATCHES "NOTFOUND$")
    _cuda_archsel_report_no_toolkit()
    return()
  endif()
  _cuda_archsel_known_compiler(compiler)
  if(NOT compiler)
    get_filename_component(compiler "$ENV{CUDACXX}" PROGRAM PROGRAM_ARGS ignored)
  endif()
  if("${compiler}" MATCHES "clang[^/]*$")
    _cuda_archsel_leave_to_project("the CUDA compiler is clang, and selection needs nvcc")
    return()
  endif()

  set(fragment "${CMAKE_BINARY_DIR}/cuda-archsel/CudaArch.cmake")
  _cuda_archsel_user_list(user_list)
  _cuda_archsel_reason_to_abstain("${user_list}" abstain)
  _cuda_archsel_toolkit_arguments(arguments)
  if(abstain)
    # With nothing to select for, this only finds the toolkit.
    list(APPEND arguments --no-detect --gpus=native --fallback=project)
  else()
    _cuda_archsel_selection_arguments("${user_list}" more kept)
    list(APPEND arguments ${more} "--output=${fragment}")
    file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/cuda-archsel")
  endif()
  execute_process(
    COMMAND "${tool}" ${arguments}
    WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
    RESULT_VARIABLE status OUTPUT_VARIABLE json ERROR_VARIABLE messages ENCODING UTF8)
  _cuda_archsel_depend_on_inputs("${json}")
  if(NOT injected AND NOT abstain)
    _cuda_archsel_pin_compiler("${json}")
  endif()

  if(status STREQUAL "0")
    _cuda_archsel_relay("${messages}")
    _cuda_archsel_accept("${json}" "${fragment}" "${kept}" "${user_list}")
  elseif(status STREQUAL "3" AND abstain)
    _cuda_archsel_leave_to_project("${abstain}")
  elseif(status STREQUAL "1" AND injected AND NOT kept AND json MATCHES "\"targets\": \"this ")
    _cuda_archsel_report(WARNING "${messages}")
    _cuda_archsel_leave_to_project("this machine's GPUs cannot be covered")
  else()
    _cuda_archsel_selection_failed("${tool}" "${status}" ${injected} "${json}" "${messages}")
  endif()
endfunction()
