find_package(nlohmann_json CONFIG REQUIRED)

add_unit_tests(sdfbake_mesh_io_tests
  SOURCES
    cases_test.cpp
    glb_test.cpp
    habits_test.cpp
    obj_test.cpp
    ply_test.cpp
    reading.cpp
    stl_test.cpp
  LIBRARIES sdfbake_mesh_io nlohmann_json::nlohmann_json)
