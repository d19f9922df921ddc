find_package(tinyobjloader CONFIG REQUIRED)
add_executable(sdfbake_read_bench ../bench/read_bench.cpp)
target_link_libraries(sdfbake_read_bench PRIVATE sdfbake_mesh_io tinyobjloader::tinyobjloader_double)
