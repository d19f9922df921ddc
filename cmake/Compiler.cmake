# Language level, warnings and the floating-point rules behind "the same bits everywhere".
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

include_directories("${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/api/include")

# A compiler that fuses a*b+c on its own would round differently on each target. Dropping errno
# and floating-point traps changes no result, and lets square roots and selects vectorise.
set(cxx_flags -ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra -Wshadow)
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Our loop pragmas are hints, which clang cannot follow at -O1 or under a sanitizer.
  list(APPEND cxx_flags -Wno-pass-failed)
endif()
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # On Arm a char is unsigned, which would order names and read bytes differently. g++ also has a
  # note there, for each pair of floats that is passed, on an ABI that changed in version 10.
  list(APPEND cxx_flags -fsigned-char -Wno-psabi)
endif()
if(SDFBAKE_WERROR)
  list(APPEND cxx_flags -Werror)
endif()
if(SDFBAKE_FUZZ)
  list(APPEND cxx_flags -fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()
if(SDFBAKE_SANITIZE)
  list(APPEND cxx_flags -fsanitize=${SDFBAKE_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${SDFBAKE_SANITIZE})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>")
add_link_options(LINKER:--as-needed)
