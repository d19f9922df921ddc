find_package(tinyobjloader CONFIG REQUIRED)
# The peer is whichever build of it the reader uses.
get_directory_property(tinyobjloader DIRECTORY "${PROJECT_SOURCE_DIR}/io/mesh" DEFINITION tinyobjloader)

add_executable(sdfbake_read_bench read_bench.cpp)
target_link_libraries(sdfbake_read_bench
  PRIVATE sdfbake_mesh_io ${tinyobjloader})

# Slow to compile, so only scripts/bench builds it.
add_executable(sdfbake_openvdb_bench EXCLUDE_FROM_ALL openvdb_bench.cpp)
target_link_libraries(sdfbake_openvdb_bench PRIVATE sdfbake_openvdb)
