find_package(OpenEXR 3 CONFIG REQUIRED)
pkg_check_modules(BLOSC REQUIRED IMPORTED_TARGET blosc)

function(add_module name source library)
  add_library(${name} MODULE ${source})
  target_compile_definitions(${name} PRIVATE SDFBAKE_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${name} PRIVATE ${library})
  set_target_properties(${name} PROPERTIES PREFIX "" INSTALL_RPATH_USE_LINK_PATH ON)
  # It is looked for as the helper programs are, so it has their permissions.
  install(TARGETS ${name} DESTINATION "${helper_destination}"
    PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endfunction()

add_module(sdfbake-exr exr_module.cpp OpenEXR::OpenEXR)
# It has the name of 1.0.0's helper, which that release's tests expect when it is missing.
add_module(sdfbake-vdb-reader blosc_module.cpp PkgConfig::BLOSC)
