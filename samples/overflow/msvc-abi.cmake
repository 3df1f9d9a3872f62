# Builds for the MSVC ABI on Linux, with LLVM's tools and without Microsoft's libraries.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_C_STANDARD_LIBRARIES "" CACHE STRING "None are installed")
set(CMAKE_C_FLAGS_DEBUG "/Zi /Od" CACHE STRING "Without the checks that need the C runtime")

# Debian has these under their plain names only in LLVM's own folder.
execute_process(COMMAND clang -print-prog-name=llvm-lib OUTPUT_VARIABLE librarian
                OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(librarian "${librarian}" REALPATH)
get_filename_component(llvm "${librarian}" DIRECTORY)
set(CMAKE_C_COMPILER "${llvm}/clang-cl")
set(CMAKE_LINKER "${llvm}/lld-link")
set(CMAKE_AR "${llvm}/llvm-lib")
set(CMAKE_RC_COMPILER "${llvm}/llvm-rc")
set(CMAKE_MT "${llvm}/llvm-mt")
