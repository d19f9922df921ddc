add_library(sdfbake_cuda STATIC no_cuda.cpp)
target_link_libraries(sdfbake_cuda PUBLIC sdfbake_core)
