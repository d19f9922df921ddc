find_package(ZLIB REQUIRED)

add_unit_tests(field_io_tests
  SOURCES formats_test.cpp openvdb_test.cpp
  LIBRARIES sdfbake_test_fields sdfbake_openvdb ZLIB::ZLIB)

# Some builds of OpenVDB, such as conda-forge's, come without NanoVDB. Its headers alone will do:
# name their folder in NANOVDB_INCLUDE_DIR.
find_path(NANOVDB_INCLUDE_DIR nanovdb/NanoVDB.h PATHS "${OPENVDB_INCLUDE_DIR}" NO_DEFAULT_PATH)
if(NANOVDB_INCLUDE_DIR)
  target_sources(field_io_tests PRIVATE nanovdb_test.cpp)
  target_include_directories(field_io_tests SYSTEM PRIVATE "${NANOVDB_INCLUDE_DIR}")
else()
  add_test(NAME NanoVdb COMMAND "${CMAKE_COMMAND}" -E echo "no NanoVDB headers")
  set_tests_properties(NanoVdb PROPERTIES SKIP_REGULAR_EXPRESSION "no NanoVDB")
endif()
# These two take long to compile, and spend their time in code that is not ours.
set_source_files_properties(nanovdb_test.cpp openvdb_test.cpp PROPERTIES COMPILE_OPTIONS -O1)
if(SDFBAKE_SANITIZE MATCHES undefined)
  # OpenVDB uses oneTBB's hash map, which casts the marker 3 to a pointer to a node.
  set_property(SOURCE openvdb_test.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=alignment)
endif()
