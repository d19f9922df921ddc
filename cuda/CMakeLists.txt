if(NOT SDFBAKE_HAS_CUDA)
  add_library(sdfbake_cuda STATIC no_cuda.cpp)
  target_link_libraries(sdfbake_cuda PUBLIC sdfbake_core)
  return()
endif()

add_library(sdfbake_cuda STATIC
  card_answerer.cu
  cuda_backend.cu
  devices.cu
  gpu_device.cu
  launcher.cu
  measure.cu
  open_card.cu
  pair_and_sign.cu
  search.cu
  transfers.cu
)
target_link_libraries(sdfbake_cuda PUBLIC sdfbake_core)
target_compile_options(sdfbake_cuda PRIVATE --extended-lambda)

set(names "")
foreach(architecture IN LISTS CMAKE_CUDA_ARCHITECTURES)
  string(REGEX REPLACE "-(real|virtual)$" "" number "${architecture}")
  if(NOT architecture MATCHES "-virtual$")
    string(APPEND names " sm_${number}")
  endif()
  if(NOT architecture MATCHES "-real$")
    string(APPEND names " compute_${number}")
  endif()
endforeach()
string(STRIP "${names}" names)
set_source_files_properties(devices.cu PROPERTIES
  COMPILE_DEFINITIONS "SDFBAKE_CUDA_ARCHITECTURES=\"${names}\"")
