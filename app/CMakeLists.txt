find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Everything but main(), so that tests can run the subcommands on back ends of their own.
add_library(sdfbake_app STATIC
  admission.cpp
  backends.cpp
  batch/batch.cpp
  batch/folders.cpp
  batch/items.cpp
  batch/memory_budget.cpp
  commands/bake.cpp
  commands/devices.cpp
  commands/diff.cpp
  commands/info.cpp
  commands/info_field.cpp
  commands/info_mesh.cpp
  commands/preview.cpp
  commands/verify.cpp
  failure.cpp
  machine.cpp
  options/bake_settings.cpp
  options/config_file.cpp
  options/parser.cpp
  options/values.cpp
  process.cpp
  provenance.cpp
  report/console.cpp
  report/diff_junit.cpp
  report/diff_report.cpp
  report/json.cpp
  report/report.cpp
  stages.cpp
  version.cpp
)
target_link_libraries(sdfbake_app
  PUBLIC sdfbake_core sdfbake_cuda sdfbake_field_io sdfbake_mesh_io
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json spdlog::spdlog Threads::Threads)
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS SDFBAKE_VERSION="${PROJECT_VERSION}")
set(skip_cleanup true)
if(SDFBAKE_SANITIZE)
  set(skip_cleanup false)
endif()
set_source_files_properties(process.cpp PROPERTIES
  COMPILE_DEFINITIONS SDFBAKE_SKIP_CLEANUP=${skip_cleanup})

add_executable(sdfbake main.cpp)
target_link_libraries(sdfbake PRIVATE sdfbake_app)
