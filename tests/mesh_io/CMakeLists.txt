find_package(nlohmann_json CONFIG REQUIRED)
find_package(tinyobjloader CONFIG REQUIRED)

add_unit_tests(sdfbake_mesh_io_tests
  SOURCES
    cases_test.cpp
    glb_test.cpp
    habits_test.cpp
    obj_test.cpp
    ply_test.cpp
    reading.cpp
    stl_test.cpp
    triangulate_test.cpp
  LIBRARIES sdfbake_mesh_io nlohmann_json::nlohmann_json)

add_executable(sdfbake_read_bench ../bench/read_bench.cpp)
target_link_libraries(sdfbake_read_bench
  PRIVATE sdfbake_mesh_io tinyobjloader::tinyobjloader_double)
