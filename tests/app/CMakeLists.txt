add_unit_tests(app_tests
  SOURCES gpu_fault_test.cpp machine_test.cpp
  LIBRARIES sdfbake_app)
