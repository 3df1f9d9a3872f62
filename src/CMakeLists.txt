add_library(
  archsel STATIC
  base/arena.c
  base/error.c
  base/finding.c
  base/map.c
  base/nearest.c
  base/path.c
  base/quoting.c
  base/size.c
  base/source.c
  base/span.c
  base/tally.c
  base/text.c
  base/unicode.c
  binary/archive.c
  binary/coff.c
  binary/elf.c
  binary/fatbin.c
  binary/imports.c
  binary/inventory.c
  binary/kind.c
  binary/loading.c
  binary/payload.c
  binary/scan.c
  binary/section.c
  binary/symbols.c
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
  diagnose/dependencies.c
  diagnose/loader.c
  diagnose/regression.c
  diagnose/survey.c
  diagnose/verdict.c
  formats/csv.c
  formats/demangle.c
  formats/dialect.c
  formats/fragment.c
  formats/growth_report.c
  formats/inventory_report.c
  formats/json.c
  formats/plan_report.c
  formats/profile.c
  formats/spelling.c
  formats/table.c
  link/archiving.c
  link/command.c
  link/estimate.c
  link/finish_elf.c
  link/finish_pe.c
  link/layout.c
  link/linking.c
  link/parse_ar.c
  link/parse_driver.c
  link/parse_gnu.c
  link/parse_microsoft.c
  link/parse_nvcc.c
  link/remedies.c
  link/resolve.c
  link/response.c
  link/script.c
  link/search.c
  link/take_coff.c
  link/take_elf.c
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
                              "_XOPEN_SOURCE=700;_DARWIN_C_SOURCE;_FILE_OFFSET_BITS=64")
  target_link_libraries(archsel PRIVATE ${CMAKE_DL_LIBS} -pthread)
endif()

# Builds SOURCES against system libraries, each given as HEADER=NAME[|NAME]. Without one of them it
# builds ABSENT, which fails with the package's name, so that a C compiler alone is enough.
function(archsel_optional_part)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "ABSENT" "SOURCES;LIBRARIES")
  set(folders "")
  set(libraries "")
  foreach(library IN LISTS arg_LIBRARIES)
    string(REGEX REPLACE "[=|]" ";" names "${library}")
    list(POP_FRONT names header)
    list(GET names 0 name)
    string(TOUPPER "${name}" upper)
    find_path(${upper}_INCLUDE_DIR "${header}")
    find_library(${upper}_LIBRARY NAMES ${names})
    if(NOT ${upper}_INCLUDE_DIR OR NOT ${upper}_LIBRARY)
      message(STATUS "Building without ${name}: ${header} or its library was not found")
      target_sources(archsel PRIVATE "${arg_ABSENT}")
      return()
    endif()
    list(APPEND folders "${${upper}_INCLUDE_DIR}")
    list(APPEND libraries "${${upper}_LIBRARY}")
  endforeach()
  target_sources(archsel PRIVATE ${arg_SOURCES})
  target_include_directories(archsel SYSTEM PRIVATE ${folders})
  target_link_libraries(archsel PRIVATE ${libraries})
endfunction()

archsel_optional_part(SOURCES formats/settings.c ABSENT formats/settings_absent.c
                      LIBRARIES ini.h=inih)
archsel_optional_part(SOURCES formats/baseline.c ABSENT formats/baseline_absent.c
                      LIBRARIES cjson/cJSON.h=cjson)
archsel_optional_part(SOURCES binary/codec.c ABSENT binary/codec_absent.c
                      LIBRARIES zstd.h=zstd lz4.h=lz4)
archsel_optional_part(SOURCES binary/zip.c binary/inflater.c ABSENT binary/zip_absent.c
                      LIBRARIES "zlib.h=zlib|z")
