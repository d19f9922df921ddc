# Debian's python3-* packages are for the system's Python, whichever comes first on the PATH.
find_program(SDFBAKE_PYTHON python3 HINTS /usr/bin NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH REQUIRED)

# One test a file, so that ctest runs them side by side.
file(GLOB test_files CONFIGURE_DEPENDS test_*.py ../scripts/test_*.py)
foreach(test_file IN LISTS test_files)
  get_filename_component(name "${test_file}" NAME_WE)
  add_test(NAME cli.${name} COMMAND "${SDFBAKE_PYTHON}" -B -m pytest -q "${test_file}"
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(cli.${name} PROPERTIES
    ENVIRONMENT "SDFBAKE=$<TARGET_FILE:sdfbake>;SDFBAKE_SANITIZE=${SDFBAKE_SANITIZE}")
endforeach()
