add_library(sdfbake_field_io STATIC
  output_file.cpp
)
target_link_libraries(sdfbake_field_io PUBLIC sdfbake_core)
