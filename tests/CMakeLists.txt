# Labels: `slow` builds real projects, and `gpu` needs a real GPU. The rest take a minute together.
find_program(PYTHON python3)
if(NOT PYTHON)
  message(FATAL_ERROR "The tests need python3. tests/run installs what they need.")
endif()
add_subdirectory(support)

set(test_variables "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support" PYTHONDONTWRITEBYTECODE=1
                "ARCHSEL_BUILD=${PROJECT_BINARY_DIR}")

# Adds a Python test, named FOLDER/FILE or FOLDER/FILE.Class. Further arguments are its labels.
function(add_python_test name)
  string(REGEX MATCH "^([^/]+)/([^.]+)\\.?(.*)$" ignored "${name}")
  add_test(NAME "${name}"
           COMMAND "${PYTHON}"
                   "${CMAKE_CURRENT_SOURCE_DIR}/${CMAKE_MATCH_1}/test_${CMAKE_MATCH_2}.py"
                   ${CMAKE_MATCH_3})
  set_tests_properties("${name}" PROPERTIES ENVIRONMENT "${test_variables}" LABELS "${ARGN}"
                                            SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

set(portable_tests cli/selection cli/detection cli/usage cli/fragment cli/profile)

if(WIN32)
  list(APPEND test_variables "WINEPREFIX=${PROJECT_BINARY_DIR}/wine" WINEDEBUG=-all LC_ALL=C.UTF-8)
  set(prefix_script "${CMAKE_CURRENT_SOURCE_DIR}/support/wine_prefix")
  add_test(NAME wine/start COMMAND "${prefix_script}" start "${PROJECT_BINARY_DIR}/fake")
  add_test(NAME wine/stop COMMAND "${prefix_script}" stop)
  set_tests_properties(wine/start PROPERTIES FIXTURES_SETUP wine ENVIRONMENT "${test_variables}")
  set_tests_properties(wine/stop PROPERTIES FIXTURES_CLEANUP wine ENVIRONMENT "${test_variables}")
  foreach(name IN LISTS portable_tests ITEMS cli/windows)
    add_python_test(${name})
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED wine)
  endforeach()
  return()
endif()

add_subdirectory(unit)
foreach(name IN LISTS portable_tests ITEMS cli/linux_detection cli/linux_files cli/settings
             cli/toolkit cli/estimate cli/estimate_commands cli/docs)
  add_python_test(${name})
endforeach()
foreach(name cli/inspect cli/check cli/formats cli/link_accuracy cli/remedies cli/real_nvcc
             cmake/consumers cmake/samples)
  add_python_test(${name} slow)
endforeach()
foreach(version Cmake317 SystemCmake Cmake4)
  add_python_test(cmake/inputs.${version})
  foreach(name placements reconfigure guard add_check real_projects)
    add_python_test(cmake/${name}.${version} slow)
  endforeach()
endforeach()
add_python_test(gpu/real_gpu gpu)
