find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Everything but main(), so that tests can run the subcommands on back ends of their own.
add_library(sdfbake_app STATIC
  admission.cpp
  backends.cpp
  bake.cpp
  bake_settings.cpp
  batch.cpp
  config_file.cpp
  console.cpp
  devices.cpp
  diff.cpp
  diff_junit.cpp
  diff_report.cpp
  failure.cpp
  folders.cpp
  info.cpp
  info_field.cpp
  info_mesh.cpp
  jobs.cpp
  json.cpp
  machine.cpp
  memory_budget.cpp
  parser.cpp
  preview.cpp
  process.cpp
  provenance.cpp
  report.cpp
  stages.cpp
  values.cpp
  verify.cpp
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
