# These see only the public headers and the shared library, as a user's program does.
add_unit_tests(api_tests SOURCES library_test.cpp LIBRARIES sdfbake::sdfbake)
target_compile_definitions(api_tests PRIVATE SDFBAKE_COMMAND="$<TARGET_FILE:sdfbake>")
add_dependencies(api_tests sdfbake)
