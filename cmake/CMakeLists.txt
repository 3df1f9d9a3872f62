# The build tree is laid out as an install is, so that tool and module find each other there.
set(staged "${PROJECT_BINARY_DIR}/${ARCHSEL_MODULE_DIR}")
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cmake *.ld)
foreach(module IN LISTS modules)
  configure_file("${module}" "${staged}/${module}" COPYONLY)
endforeach()

file(RELATIVE_PATH bin_from_module "${CMAKE_INSTALL_PREFIX}/${ARCHSEL_MODULE_DIR}"
     "${CMAKE_INSTALL_FULL_BINDIR}")
configure_file(detail/Installed.cmake.in "${staged}/detail/Installed.cmake" @ONLY)

include(CMakePackageConfigHelpers)
write_basic_package_version_file("${staged}/CudaArchConfigVersion.cmake"
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(DIRECTORY "${staged}/" DESTINATION "${ARCHSEL_MODULE_DIR}")
