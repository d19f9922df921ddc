# Turns the CUDA language on where the toolkit is installed, and sets SDFBAKE_HAS_CUDA.
set(SDFBAKE_HAS_CUDA OFF)
if(NOT SDFBAKE_CUDA)
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  find_program(SDFBAKE_NVCC nvcc PATHS /usr/local/cuda/bin)
  if(NOT SDFBAKE_NVCC)
    message(STATUS "No CUDA Toolkit found: building for the CPU alone")
    return()
  endif()
  set(CMAKE_CUDA_COMPILER "${SDFBAKE_NVCC}" CACHE FILEPATH "CUDA compiler")
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(choose_architectures ON)
endif()
enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(STATUS "CUDA ${CMAKE_CUDA_COMPILER_VERSION} has no C++20: building for the CPU alone")
  return()
endif()

if(choose_architectures)
  include("${CMAKE_CURRENT_LIST_DIR}/CudaArchitectures.cmake")
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE known
                  COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(known UNIX_COMMAND "${known}")
  choose_cuda_architectures(architectures ${known})
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures" FORCE)
endif()

# CMake before 3.25.2 does not know nvcc's flag for C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(cuda_flags --fmad=false --expt-relaxed-constexpr --threads=2
               -Xcompiler=-ffp-contract=off,-Wall,-Wextra)
if(SDFBAKE_WERROR)
  list(APPEND cuda_flags --Werror=all-warnings -Xcompiler=-Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
# The static runtime opens the driver only when asked, so the program starts without one.
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
set(SDFBAKE_HAS_CUDA ON)
