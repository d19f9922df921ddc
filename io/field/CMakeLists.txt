find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
pkg_check_modules(LZ4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(BLOSC REQUIRED IMPORTED_TARGET blosc)

set(helper_destination "${CMAKE_INSTALL_LIBEXECDIR}/sdfbake")
file(RELATIVE_PATH helper_folder "${CMAKE_INSTALL_FULL_BINDIR}"
     "${CMAKE_INSTALL_FULL_LIBEXECDIR}/sdfbake")
add_subdirectory(vdb_helper)

add_library(sdfbake_field_io STATIC
  dense_read.cpp
  dense_write.cpp
  field_file.cpp
  gzip_reader.cpp
  input_file.cpp
  lattice.cpp
  nanovdb.cpp
  nanovdb_read.cpp
  nanovdb_write.cpp
  npy.cpp
  nrrd.cpp
  ordered_write.cpp
  output_file.cpp
  png.cpp
  raw.cpp
  record.cpp
  sample_stream.cpp
  sdf.cpp
  tree.cpp
  tree_reader.cpp
  vdb.cpp
  vdb_codec.cpp
  vdb_read.cpp
  vdb_write.cpp
  word_reader.cpp
)
target_link_libraries(sdfbake_field_io
  PUBLIC sdfbake_core
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::BLOSC PkgConfig::LZ4 PNG::PNG ZLIB::ZLIB)
set(reader_definitions
  SDFBAKE_VERSION="${PROJECT_VERSION}"
  SDFBAKE_OPENVDB_VERSION="${openvdb_version}"
  SDFBAKE_VDB_HELPER="sdfbake-vdb-reader"
  SDFBAKE_HELPER_FOLDER="${helper_folder}")
set_source_files_properties(vdb_read.cpp PROPERTIES COMPILE_DEFINITIONS "${reader_definitions}")
add_dependencies(sdfbake_field_io sdfbake-vdb-reader)
# Only at this level does g++ vectorise the loops that shuffle and fill.
set_source_files_properties(dense_write.cpp vdb_codec.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
if(SDFBAKE_FUZZ)
  target_compile_definitions(sdfbake_field_io PRIVATE SDFBAKE_FUZZ)
endif()
