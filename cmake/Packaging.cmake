# What `cmake --install` installs, and the Debian package that `cpack` makes of it.
set(manual "${PROJECT_BINARY_DIR}/sdfbake.1")
add_custom_command(OUTPUT "${manual}"
  COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:sdfbake>" "-DVERSION=${PROJECT_VERSION}"
          "-DTEMPLATE=${PROJECT_SOURCE_DIR}/packaging/sdfbake.1.in" "-DOUTPUT=${manual}"
          -P "${PROJECT_SOURCE_DIR}/cmake/WriteManual.cmake"
  DEPENDS sdfbake packaging/sdfbake.1.in cmake/WriteManual.cmake
  VERBATIM)
add_custom_target(manual ALL DEPENDS "${manual}")

# Libraries outside the system's folders, such as conda's, are found after installing too.
set_target_properties(sdfbake sdfbake_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS sdfbake)

include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/sdfbake")
set(package_version "${PROJECT_BINARY_DIR}/sdfbake-config-version.cmake")
write_basic_package_version_file("${package_version}" COMPATIBILITY SameMajorVersion)
# A component, since the archive leaves it out: a program must share its C++ runtime with it.
install(TARGETS sdfbake_library EXPORT sdfbake COMPONENT library)
install(EXPORT sdfbake NAMESPACE sdfbake:: FILE sdfbake-targets.cmake DESTINATION "${package_folder}"
        COMPONENT library)
install(FILES packaging/sdfbake-config.cmake "${package_version}" DESTINATION "${package_folder}"
        COMPONENT library)
install(DIRECTORY api/include/sdfbake TYPE INCLUDE COMPONENT library)

install(FILES "${manual}" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES packaging/completion.bash RENAME sdfbake
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(PROGRAMS packaging/bake-array.sbatch DESTINATION "${CMAKE_INSTALL_DATADIR}/sdfbake")
install(FILES data/bracket.stl data/cup.ply data/knot.obj
        DESTINATION "${CMAKE_INSTALL_DATADIR}/sdfbake")
install(FILES LICENSE NOTICE README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES LICENSE RENAME copyright DESTINATION "${CMAKE_INSTALL_DOCDIR}") # Debian's name
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")

set(CPACK_GENERATOR DEB)
# Every component but OpenUSD's wheel, which is many times the size of the rest.
set(CPACK_INSTALL_CMAKE_PROJECTS "")
foreach(component IN ITEMS Unspecified library ufbx)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR}" sdfbake ${component} /)
endforeach()
set(CPACK_PACKAGE_VENDOR "The sdfbake project")
set(CPACK_PACKAGE_CONTACT "The sdfbake project")
set(CPACK_PACKAGE_DESCRIPTION
    "Reads OBJ, STL, PLY, glTF, FBX, COLLADA, 3MF, OFF and USD meshes. Writes OpenVDB,\n"
    "NanoVDB, raw, NumPy, NRRD and SDFGen fields, and KTX2, DDS, EXR and VF textures,\n"
    "with the same bytes on the CPU and on an NVIDIA GPU.")
string(JOIN "" CPACK_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS python3)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
