#[=======================================================================[.rst:
cuda_archsel_select
-------------------

Selects for the same GPUs and by the same rules as the module, but only among
the architectures that some code supports.

.. code-block:: cmake

  cuda_archsel_select(<variable> SUPPORTED <arch>...)

Sets ``<variable>`` to a value for ``CUDA_ARCHITECTURES``, and
``<variable>_GENCODE`` to the same as flags. Both are empty if the list serves
none of the GPUs, or if there is no toolkit, so that a project can skip that
code. Where the choice is left to the project, they hold all of the list that
the toolkit can build.
#]=======================================================================]
include_guard(GLOBAL)

include("${CMAKE_CURRENT_LIST_DIR}/detail/Within.cmake")

# See above.
function(cuda_archsel_select variable)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SUPPORTED")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SUPPORTED)
    message(FATAL_ERROR "Write cuda_archsel_select(<variable> SUPPORTED <arch>...)")
  endif()
  get_property(outcome GLOBAL PROPERTY _CUDA_ARCHSEL_OUTCOME)
  set(within_LIST "")
  set(within_FLAGS "")
  if(outcome MATCHES "selected|project")
    _cuda_archsel_gpus_within(gpus)
    _cuda_archsel_select_for("${gpus}" "${arg_SUPPORTED}" within)
  endif()
  set(${variable} "${within_LIST}" PARENT_SCOPE)
  set(${variable}_GENCODE "${within_FLAGS}" PARENT_SCOPE)
endfunction()
