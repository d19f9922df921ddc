find_package(tinyobjloader CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

# Debian has only the double build and conda-forge only the float one. We take no coordinates from it.
set(tinyobjloader tinyobjloader::tinyobjloader_double)
if(NOT TARGET ${tinyobjloader})
  set(tinyobjloader tinyobjloader::tinyobjloader)
endif()

add_library(sdfbake_mesh_io STATIC
  copy_mesh.cpp
  gltf/glb.cpp
  gltf/gltf_accessor.cpp
  gltf/gltf_json.cpp
  gltf/gltf_shape.cpp
  input.cpp
  load_file.cpp
  mesh_builder.cpp
  obj/obj.cpp
  obj/obj_faces.cpp
  parsing/encoding.cpp
  parsing/lines.cpp
  parsing/numbers.cpp
  ply/ply.cpp
  ply/ply_header.cpp
  read_mesh.cpp
  stl/stl.cpp
  wrong_file.cpp
)
target_link_libraries(sdfbake_mesh_io
  PUBLIC sdfbake_core
  PRIVATE ${tinyobjloader} FastFloat::fast_float nlohmann_json::nlohmann_json)
