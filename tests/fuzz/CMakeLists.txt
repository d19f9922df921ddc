# add_fuzz_target(NAME SOURCE LIBRARY...) builds fuzz_NAME from a source that defines
# LLVMFuzzerTestOneInput, and a test that replays corpus/NAME through it. With SDFBAKE_FUZZ the
# program is a libFuzzer; otherwise it only replays.
set(fuzz_corpus "${CMAKE_CURRENT_SOURCE_DIR}/corpus")
if(NOT SDFBAKE_FUZZ)
  add_library(sdfbake_fuzz_replay OBJECT replay_main.cpp)
endif()

function(add_fuzz_target name source)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  if(SDFBAKE_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    set(only_replay -runs=0)
  else()
    target_link_libraries(fuzz_${name} PRIVATE sdfbake_fuzz_replay)
  endif()
  add_test(NAME FuzzCorpus.${name} COMMAND fuzz_${name} ${only_replay} "${fuzz_corpus}/${name}")
endfunction()

foreach(format IN ITEMS obj stl ply glb)
  add_fuzz_target(${format} mesh_fuzzer.cpp sdfbake_mesh_io)
  target_compile_definitions(fuzz_${format} PRIVATE SDFBAKE_FUZZ_FILE="fuzz.${format}")
endforeach()
add_fuzz_target(triangulate triangulate_fuzzer.cpp sdfbake_core)
add_subdirectory(field)
