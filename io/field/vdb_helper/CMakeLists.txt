# OpenVDB's own find module changes the whole build's settings and wants Boost's libraries. Its
# shared library needs neither.
find_path(OPENVDB_INCLUDE_DIR openvdb/openvdb.h REQUIRED)
find_library(OPENVDB_LIBRARY openvdb REQUIRED)
find_library(IMATH_LIBRARY Imath)
file(STRINGS "${OPENVDB_INCLUDE_DIR}/openvdb/version.h" version_line
     REGEX "^#define OPENVDB_LIBRARY_VERSION_STRING")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" openvdb_version "${version_line}")
set(openvdb_version "${openvdb_version}" PARENT_SCOPE)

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

# The helper limits its own memory, which leaves a sanitizer no room.
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
  get_directory_property(options ${property})
  list(TRANSFORM options REPLACE "^-fsanitize=.*" "-fno-sanitize=all")
  set_directory_properties(PROPERTIES ${property} "${options}")
endforeach()

add_executable(sdfbake-vdb-reader main.cpp "${PROJECT_SOURCE_DIR}/core/os/helper_process.cpp")
target_compile_definitions(sdfbake-vdb-reader PRIVATE SDFBAKE_VERSION="${PROJECT_VERSION}")
target_link_libraries(sdfbake-vdb-reader PRIVATE sdfbake_openvdb)
set_target_properties(sdfbake-vdb-reader PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS sdfbake-vdb-reader DESTINATION "${helper_destination}")
