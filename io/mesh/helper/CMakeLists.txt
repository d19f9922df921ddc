find_package(meshoptimizer CONFIG REQUIRED)
# conda-forge's draco.pc has paths that lead nowhere.
find_path(DRACO_INCLUDE_DIR draco/compression/decode.h REQUIRED)
find_library(DRACO_LIBRARY draco REQUIRED)
pkg_check_modules(SCENE_LIBRARIES REQUIRED IMPORTED_TARGET expat libzip pugixml)

add_library(sdfbake_scene_walkers STATIC
  ../collada/collada.cpp
  ../collada/collada_controller.cpp
  ../collada/collada_document.cpp
  ../collada/collada_geometry.cpp
  ../three_mf/model_part.cpp
  ../three_mf/package.cpp
  ../three_mf/three_mf.cpp
)
target_link_libraries(sdfbake_scene_walkers PUBLIC sdfbake_mesh_parts PRIVATE PkgConfig::SCENE_LIBRARIES)

add_executable(sdfbake-mesh-reader
  decompress.cpp main.cpp "${PROJECT_SOURCE_DIR}/core/os/helper_process.cpp")
target_compile_definitions(sdfbake-mesh-reader PRIVATE SDFBAKE_VERSION="${PROJECT_VERSION}")
target_include_directories(sdfbake-mesh-reader SYSTEM PRIVATE "${DRACO_INCLUDE_DIR}")
target_link_libraries(sdfbake-mesh-reader
  PRIVATE sdfbake_scene_walkers "${DRACO_LIBRARY}" meshoptimizer::meshoptimizer)
set_target_properties(sdfbake-mesh-reader PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS sdfbake-mesh-reader DESTINATION "${helper_destination}")
