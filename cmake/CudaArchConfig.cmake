# find_package(CudaArch) makes include(CudaArch) work, and does nothing else. The folder goes first,
# because a fragment has the module's name and would otherwise hide it.
list(INSERT CMAKE_MODULE_PATH 0 "${CMAKE_CURRENT_LIST_DIR}")
list(REMOVE_DUPLICATES CMAKE_MODULE_PATH)
