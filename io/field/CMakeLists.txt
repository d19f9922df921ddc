find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
pkg_check_modules(LZ4 REQUIRED IMPORTED_TARGET liblz4)

add_subdirectory(modules)

add_library(sdfbake_field_io STATIC
  ../file/gzip_reader.cpp
  ../file/input_file.cpp
  ../file/npy_header.cpp
  ../file/ordered_write.cpp
  ../file/word_reader.cpp
  ../picture/png.cpp
  dense/dense_read.cpp
  dense/dense_write.cpp
  dense/npy.cpp
  dense/nrrd.cpp
  dense/raw.cpp
  dense/sample_stream.cpp
  dense/sdf.cpp
  field_file.cpp
  lattice.cpp
  record.cpp
  sparse/nanovdb.cpp
  sparse/nanovdb_read.cpp
  sparse/nanovdb_write.cpp
  sparse/node_reader.cpp
  sparse/node_tree.cpp
  sparse/unpack.cpp
  sparse/vdb.cpp
  sparse/vdb_codec.cpp
  sparse/vdb_outline.cpp
  sparse/vdb_read.cpp
  sparse/vdb_tree.cpp
  sparse/vdb_values.cpp
  sparse/vdb_write.cpp
  texture/dds.cpp
  texture/exr.cpp
  texture/ktx2.cpp
  texture/texture.cpp
  texture/vf.cpp
)
target_link_libraries(sdfbake_field_io
  PUBLIC sdfbake_core
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::LZ4 PNG::PNG ZLIB::ZLIB sdfbake_helpers)
set_source_files_properties(texture/exr.cpp PROPERTIES
  COMPILE_DEFINITIONS SDFBAKE_EXR_MODULE="$<TARGET_FILE_NAME:sdfbake-exr>")
set_source_files_properties(sparse/unpack.cpp PROPERTIES
  COMPILE_DEFINITIONS SDFBAKE_BLOSC_MODULE="$<TARGET_FILE_NAME:sdfbake-vdb-reader>")
add_dependencies(sdfbake_field_io sdfbake-exr sdfbake-vdb-reader)
# Only at this level does g++ vectorise the loops that shuffle and fill.
set_source_files_properties(dense/dense_write.cpp sparse/vdb_codec.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
if(SDFBAKE_FUZZ)
  target_compile_definitions(sdfbake_field_io PRIVATE SDFBAKE_FUZZ)
endif()
