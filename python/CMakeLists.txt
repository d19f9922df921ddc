# The Python package. With PYTHONPATH=build/python it runs from the build, and the component
# `python` installs it, with the command and the helpers, as the folder `sdfbake`.
if(NOT SKBUILD)
  set(Python_EXECUTABLE "${SDFBAKE_PYTHON}" CACHE FILEPATH "The Python that the module is for")
endif()
set(stable_abi "")
if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.26)
  set(stable_abi OPTIONAL_COMPONENTS Development.SABIModule)
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${stable_abi})

# pip brings nanobind to its own builds, and Debian 12 has none.
set(pins "${PROJECT_SOURCE_DIR}/scripts/packages/wheels.txt")
set(nanobind_folder "${PROJECT_BINARY_DIR}/nanobind")
if(NOT SKBUILD AND SDFBAKE_WHEELS AND NOT EXISTS "${nanobind_folder}.stamp")
  execute_process(COMMAND "${CMAKE_COMMAND}" "-DPYTHON=${SDFBAKE_PYTHON}" -DWHEEL=nanobind
                  "-DPINS=${pins}" "-DFOLDER=${nanobind_folder}"
                  -P "${PROJECT_SOURCE_DIR}/cmake/InstallWheel.cmake")
endif()
find_package(nanobind CONFIG REQUIRED HINTS "${nanobind_folder}" "${Python_SITELIB}")

# Our warnings are not for nanobind's own sources.
get_directory_property(our_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
nanobind_add_module(sdfbake_module STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS
  native/arrays.cpp
  native/call.cpp
  native/field_arrays.cpp
  native/fields.cpp
  native/meshes.cpp
  native/module.cpp
  native/shapes.cpp
)
target_compile_options(sdfbake_module PRIVATE "${our_options}")
target_link_libraries(sdfbake_module PRIVATE sdfbake_api)
# PyTorch and CuPy have CUDA runtimes of their own.
target_link_options(sdfbake_module PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(sdfbake_module PROPERTIES OUTPUT_NAME _core INSTALL_RPATH_USE_LINK_PATH ON)

# The module itself stays beside the helpers, which it looks for from its real path.
set(package "${PROJECT_BINARY_DIR}/python/sdfbake")
get_target_property(suffix sdfbake_module SUFFIX)
file(REMOVE_RECURSE "${package}")
file(MAKE_DIRECTORY "${package}")
file(CREATE_LINK "../../_core${suffix}" "${package}/_core${suffix}" SYMBOLIC)
file(GLOB sources CONFIGURE_DEPENDS sdfbake/*.py sdfbake/*.pyi sdfbake/py.typed)
foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME)
  file(CREATE_LINK "${source}" "${package}/${name}" SYMBOLIC)
endforeach()

set(in_package DESTINATION sdfbake COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS sdfbake_module sdfbake sdfbake-mesh-reader ${in_package})
install(TARGETS sdfbake-exr sdfbake-vdb-reader ${in_package}
  PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(PROGRAMS sdfbake-python-reader ${in_package})
install(DIRECTORY "${PROJECT_SOURCE_DIR}/io/mesh/python/sdfbake_readers" DESTINATION sdfbake/readers
        COMPONENT python EXCLUDE_FROM_ALL FILES_MATCHING PATTERN "*.py" PATTERN __pycache__ EXCLUDE)
add_custom_target(python_package DEPENDS sdfbake_module sdfbake)
