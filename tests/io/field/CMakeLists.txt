find_package(ZLIB REQUIRED)

# Only the tests and the benchmark link OpenVDB.
# OpenVDB's own find module changes the whole build's settings and wants Boost's libraries. Its
# shared library needs neither.
find_path(OPENVDB_INCLUDE_DIR openvdb/openvdb.h REQUIRED)
find_library(OPENVDB_LIBRARY openvdb REQUIRED)
find_library(IMATH_LIBRARY Imath)
file(STRINGS "${OPENVDB_INCLUDE_DIR}/openvdb/version.h" version_line
     REGEX "^#define OPENVDB_LIBRARY_VERSION_STRING")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" openvdb_version "${version_line}")

add_library(sdfbake_openvdb INTERFACE)
target_include_directories(sdfbake_openvdb SYSTEM INTERFACE "${OPENVDB_INCLUDE_DIR}")
target_link_libraries(sdfbake_openvdb INTERFACE "${OPENVDB_LIBRARY}" TBB::tbb)
# Its templates' static members must be one and the same in the library and in the program.
target_compile_options(sdfbake_openvdb INTERFACE -fvisibility=default)
# conda-forge's build needs a newer libstdc++ than the compiler's, and finds it beside itself.
target_link_options(sdfbake_openvdb INTERFACE LINKER:--allow-shlib-undefined)
if(openvdb_version VERSION_LESS 11)
  target_compile_options(sdfbake_openvdb INTERFACE
    "SHELL:-include \"${CMAKE_CURRENT_SOURCE_DIR}/boost_enum.hpp\"")
endif()
if(IMATH_LIBRARY)
  target_link_libraries(sdfbake_openvdb INTERFACE "${IMATH_LIBRARY}")
endif()

add_unit_tests(field_io_tests
  SOURCES formats_test.cpp vdb_read_test.cpp vdb_write_test.cpp
  LIBRARIES sdfbake_test_fields sdfbake_openvdb ZLIB::ZLIB)

# Some builds of OpenVDB, such as conda-forge's, come without NanoVDB. Its headers alone will do:
# name their folder in NANOVDB_INCLUDE_DIR.
find_path(NANOVDB_INCLUDE_DIR nanovdb/NanoVDB.h PATHS "${OPENVDB_INCLUDE_DIR}" NO_DEFAULT_PATH)
if(NANOVDB_INCLUDE_DIR)
  pkg_check_modules(BLOSC REQUIRED IMPORTED_TARGET blosc)
  target_sources(field_io_tests PRIVATE nanovdb_test.cpp)
  target_link_libraries(field_io_tests PRIVATE PkgConfig::BLOSC)
  target_include_directories(field_io_tests SYSTEM PRIVATE "${NANOVDB_INCLUDE_DIR}")
else()
  add_test(NAME NanoVdb COMMAND "${CMAKE_COMMAND}" -E echo "no NanoVDB headers")
  set_tests_properties(NanoVdb PROPERTIES SKIP_REGULAR_EXPRESSION "no NanoVDB")
endif()
# These take long to compile, and spend their time in code that is not ours.
set_source_files_properties(nanovdb_test.cpp vdb_read_test.cpp vdb_write_test.cpp
  PROPERTIES COMPILE_OPTIONS -O1)
if(SDFBAKE_SANITIZE MATCHES undefined)
  # OpenVDB uses oneTBB's hash map, which casts the marker 3 to a pointer to a node.
  set_property(SOURCE vdb_read_test.cpp vdb_write_test.cpp
    APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=alignment)
endif()
