# For find_package(sdfbake). The library keeps its dependencies to itself, so none is looked for.
include("${CMAKE_CURRENT_LIST_DIR}/sdfbake-targets.cmake")
