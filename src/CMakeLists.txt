add_library(
  archsel STATIC
  base/arena.c
  base/error.c
  base/finding.c
  base/nearest.c
  base/path.c
  base/quoting.c
  base/size.c
  base/source.c
  base/span.c
  base/text.c
  base/unicode.c
  binary/archive.c
  binary/coff.c
  binary/elf.c
  binary/kind.c
  binary/section.c
  cuda/arch.c
  cuda/driver.c
  cuda/gpu.c
  cuda/gpu_list.c
  cuda/image.c
  cuda/names.c
  cuda/plan.c
  cuda/rules.c
  cuda/selection.c
  cuda/table_capabilities.c
  cuda/table_chips.c
  cuda/table_clouds.c
  cuda/table_products.c
  cuda/table_releases.c
  cuda/toolkit.c
  formats/csv.c
  formats/fragment.c
  formats/json.c
  formats/plan_report.c
  formats/profile.c
  formats/spelling.c
  formats/table.c
  link/command.c
  link/estimate.c
  link/response.c
  os/files.c
  probe/child.c
  probe/machine.c
  probe/mask.c
  probe/nvcc.c
  probe/query.c
  probe/trouble.c)
target_include_directories(archsel PUBLIC .)

if(WIN32)
  target_sources(archsel PRIVATE os/win32.c)
  target_compile_definitions(archsel PRIVATE WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00)
  target_link_libraries(archsel PRIVATE cfgmgr32)
else()
  target_sources(archsel PRIVATE os/posix.c)
  set_source_files_properties(os/posix.c PROPERTIES COMPILE_DEFINITIONS
                                                    "_XOPEN_SOURCE=700;_FILE_OFFSET_BITS=64")
  target_link_libraries(archsel PRIVATE ${CMAKE_DL_LIBS})
endif()

# Builds STEM.c against a system library. Without the library it builds STEM_absent.c, which fails
# with the package's name, so that a C compiler alone is enough.
function(archsel_optional_library name header stem)
  string(TOUPPER "${name}" upper)
  find_path(${upper}_INCLUDE_DIR "${header}")
  find_library(${upper}_LIBRARY NAMES ${ARGN})
  if(${upper}_INCLUDE_DIR AND ${upper}_LIBRARY)
    target_sources(archsel PRIVATE "${stem}.c")
    target_include_directories(archsel SYSTEM PRIVATE "${${upper}_INCLUDE_DIR}")
    target_link_libraries(archsel PRIVATE "${${upper}_LIBRARY}")
  else()
    message(STATUS "Building without ${name}: ${header} or its library was not found")
    target_sources(archsel PRIVATE "${stem}_absent.c")
  endif()
endfunction()

archsel_optional_library(inih ini.h formats/settings inih)
