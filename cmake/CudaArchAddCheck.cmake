#[=======================================================================[.rst:
cuda_archsel_add_check
----------------------

Adds a CTest test that fails if a target's device code, or that of a library
that it needs, will not run on one of the target GPUs.

.. code-block:: cmake

  cuda_archsel_add_check(<target> [NAME <name>] [GPUS <gpu>...]
                         [DRIVER <version>] [BASELINE <file>] [NO_DEPS] [STRICT])

``NAME``
  The test's name. The default is ``cuda-archsel-check-<target>``.
``GPUS``, ``DRIVER``
  The defaults are the GPUs that were selected for, and ``CUDA_ARCHSEL_DRIVER``.
``BASELINE``, ``NO_DEPS``, ``STRICT``
  As the flags of ``cuda-archsel check``.

Where there is no toolkit, or no GPU to check for, it adds no test.
#]=======================================================================]
include_guard(GLOBAL)

include("${CMAKE_CURRENT_LIST_DIR}/detail/Arguments.cmake")

# See above.
function(cuda_archsel_add_check target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_DEPS;STRICT" "NAME;DRIVER;BASELINE" "GPUS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cuda_archsel_add_check: unknown argument ${arg_UNPARSED_ARGUMENTS}. It "
                        "takes NAME, GPUS, DRIVER, BASELINE, NO_DEPS and STRICT.")
  endif()
  get_property(tool GLOBAL PROPERTY _CUDA_ARCHSEL_ACTIVE_TOOL)
  if(NOT tool)
    return()
  endif()

  # A kept list with no GPU to go by promises its own architectures.
  set(gpus "")
  foreach(choice "${arg_GPUS}" "${CUDA_ARCH_GPUS}" "${CUDA_ARCHSEL_GPUS}" "${CUDA_ARCH_CMAKE}")
    if(gpus STREQUAL "")
      set(gpus "${choice}")
    endif()
  endforeach()
  if(gpus STREQUAL "" AND NOT arg_BASELINE)
    message(WARNING "cuda_archsel_add_check: ${target} is not checked, since no GPU is named. "
                    "Give it GPUS, or set CUDA_ARCHSEL_GPUS.")
    return()
  endif()
  if(NOT arg_DRIVER)
    set(arg_DRIVER "${CUDA_ARCHSEL_DRIVER}")
  endif()
  if(NOT arg_NAME)
    set(arg_NAME "cuda-archsel-check-${target}")
  endif()

  _cuda_archsel_settings_file(settings)
  set(arguments "--config=${settings}" "--no-deps=${arg_NO_DEPS}" "--strict=${arg_STRICT}")
  _cuda_archsel_add_flag(--gpus "${gpus}")
  _cuda_archsel_add_flag(--driver "${arg_DRIVER}")
  if(arg_BASELINE)
    get_filename_component(baseline "${arg_BASELINE}" ABSOLUTE)
    _cuda_archsel_add_flag(--baseline "${baseline}")
  endif()
  add_test(NAME "${arg_NAME}" COMMAND "${tool}" check ${arguments} -- "$<TARGET_FILE:${target}>")
endfunction()
