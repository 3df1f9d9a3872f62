# Selects again, within a list that only some of the code supports.
include_guard(GLOBAL)

include("${CMAKE_CURRENT_LIST_DIR}/Select.cmake")

# Runs the selection for GPUS ("" for the same targets as before) within SUPPORTED. Sets
# PREFIX_LIST, PREFIX_FLAGS and PREFIX_IMAGES, which are empty if no target can be served.
function(_cuda_archsel_select_for gpus supported prefix)
  get_property(tool GLOBAL PROPERTY _CUDA_ARCHSEL_TOOL)
  get_property(arguments GLOBAL PROPERTY _CUDA_ARCHSEL_ARGUMENTS)
  get_property(compiler GLOBAL PROPERTY _CUDA_ARCHSEL_NVCC)
  list(FILTER arguments EXCLUDE REGEX "^--(output|format|supported|arch-[a-z]+)=")
  if(NOT gpus STREQUAL "")
    list(FILTER arguments EXCLUDE REGEX "^--(gpus|profile)=")
  endif()
  _cuda_archsel_add_flag(--gpus "${gpus}")
  _cuda_archsel_add_flag(--nvcc "${compiler}")
  _cuda_archsel_add_flag(--supported "${supported}")
  execute_process(
    COMMAND "${tool}" ${arguments} --partial --strict=off
    WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
    RESULT_VARIABLE status OUTPUT_VARIABLE json ERROR_VARIABLE messages ENCODING UTF8)
  if(NOT status STREQUAL "0")
    string(REPLACE "--supported:" "SUPPORTED:" messages "${messages}")
    _cuda_archsel_report(FATAL_ERROR "${messages}")
  endif()
  foreach(pair LIST=cmake FLAGS=flags IMAGES=images)
    string(REGEX MATCH "(.*)=(.*)" ignored "${pair}")
    set(variable ${prefix}_${CMAKE_MATCH_1})
    _cuda_archsel_json_list("${json}" ${CMAKE_MATCH_2} value)
    set(${variable} "${value}" PARENT_SCOPE)
  endforeach()
endfunction()

# Sets RESULT to the GPUs to select for within a list: "" for those of the main selection.
function(_cuda_archsel_gpus_within result)
  get_property(outcome GLOBAL PROPERTY _CUDA_ARCHSEL_OUTCOME)
  get_property(list_source GLOBAL PROPERTY _CUDA_ARCHSEL_LIST_SOURCE)
  get_property(detected GLOBAL PROPERTY _CUDA_ARCHSEL_DETECTED)
  set(gpus all)
  if(outcome STREQUAL "selected")
    include("${CMAKE_BINARY_DIR}/cuda-archsel/CudaArch.cmake")
    set(gpus "")
  endif()
  if(outcome STREQUAL "selected" AND list_source)
    # A list that is kept stands for its GPUs.
    list(TRANSFORM CUDA_ARCH_PTX APPEND -virtual)
    set(gpus ${CUDA_ARCH_BIN} ${CUDA_ARCH_PTX})
  elseif(outcome STREQUAL "selected" AND detected)
    # The driver is not asked again.
    set(gpus "${CUDA_ARCH_GPUS}")
  endif()
  set(${result} "${gpus}" PARENT_SCOPE)
endfunction()
