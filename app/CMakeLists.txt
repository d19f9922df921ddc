find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)

# Everything but main(), so that tests can run the subcommands on back ends of their own.
add_library(sdfbake_app STATIC
  batch/batch.cpp
  batch/folders.cpp
  batch/items.cpp
  batch/memory_queue.cpp
  commands/bake.cpp
  commands/bake_item.cpp
  commands/devices.cpp
  commands/diff.cpp
  commands/info.cpp
  commands/point_batch.cpp
  commands/preview.cpp
  commands/query.cpp
  commands/remesh.cpp
  commands/remesh_settings.cpp
  commands/sample.cpp
  commands/verify.cpp
  limits.cpp
  options/bake_settings.cpp
  options/config_file.cpp
  options/parser.cpp
  report/console.cpp
  report/diff_junit.cpp
  report/diff_report.cpp
  report/facts.cpp
  report/json.cpp
  report/report.cpp
  report/review.cpp
  warm_up.cpp
)
target_link_libraries(sdfbake_app
  PUBLIC sdfbake_api
  PRIVATE sdfbake_export sdfbake_points CLI11::CLI11 nlohmann_json::nlohmann_json spdlog::spdlog_header_only)

add_executable(sdfbake main.cpp)
target_link_libraries(sdfbake PRIVATE sdfbake_app)
# The sanitizers bring their own operator new, and want to see everything freed.
if(SDFBAKE_SANITIZE)
  target_compile_definitions(sdfbake PRIVATE SDFBAKE_SKIP_CLEANUP=false)
else()
  target_compile_definitions(sdfbake PRIVATE SDFBAKE_SKIP_CLEANUP=true)
  target_sources(sdfbake PRIVATE heap.cpp)
endif()
