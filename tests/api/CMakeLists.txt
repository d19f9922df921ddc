# These see only the public headers and the shared library, as a user's program does.
add_unit_tests(api_tests SOURCES library_test.cpp LIBRARIES sdfbake::sdfbake)
target_compile_definitions(api_tests PRIVATE SDFBAKE_COMMAND="$<TARGET_FILE:sdfbake>")
add_dependencies(api_tests sdfbake)

# The manual's examples, as they stand: the first is a program, and each later one is a scope within
# the one before it, since it may use what that declared.
set(manual "${PROJECT_SOURCE_DIR}/docs/library.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${manual}")
file(READ "${manual}" rest)
set(example "```cpp\n([^`]*)```(.*)")
string(REGEX MATCH "${example}" found "${rest}")
set(rest "${CMAKE_MATCH_2}")
string(REGEX REPLACE "}\n$" "" examples "#include <vector>\n${CMAKE_MATCH_1}")
set(ends "}")
while(rest MATCHES "${example}")
  string(APPEND examples "{\n${CMAKE_MATCH_1}")
  string(APPEND ends "}")
  set(rest "${CMAKE_MATCH_2}")
endwhile()
file(CONFIGURE OUTPUT manual/examples.cpp CONTENT "@examples@@ends@\n" @ONLY)
configure_file("${PROJECT_SOURCE_DIR}/data/knot.obj" manual/knot.obj COPYONLY)
add_executable(library_examples "${CMAKE_CURRENT_BINARY_DIR}/manual/examples.cpp")
target_link_libraries(library_examples PRIVATE sdfbake::sdfbake)
target_compile_options(library_examples PRIVATE -Wno-shadow -Wno-unused -Wno-unused-parameter)
add_test(NAME Library.RunsTheManualsExamples COMMAND library_examples
         WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/manual")
