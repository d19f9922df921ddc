set(helper_destination "${CMAKE_INSTALL_LIBEXECDIR}/sdfbake")
set(helper_destination "${helper_destination}" PARENT_SCOPE)
set(helpers "${CMAKE_INSTALL_FULL_LIBEXECDIR}/sdfbake")
file(RELATIVE_PATH helpers_from_program "${CMAKE_INSTALL_FULL_BINDIR}" "${helpers}")
file(RELATIVE_PATH helpers_from_library "${CMAKE_INSTALL_FULL_LIBDIR}" "${helpers}")

add_library(sdfbake_helpers STATIC helper_link.cpp helper_pool.cpp module.cpp)
target_link_libraries(sdfbake_helpers PUBLIC sdfbake_core)
target_compile_definitions(sdfbake_helpers PRIVATE
  SDFBAKE_VERSION="${PROJECT_VERSION}"
  SDFBAKE_HELPERS_FROM_PROGRAM="${helpers_from_program}"
  SDFBAKE_HELPERS_FROM_LIBRARY="${helpers_from_library}")
