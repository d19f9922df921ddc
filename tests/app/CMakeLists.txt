add_unit_tests(app_tests
  SOURCES gpu_fault_test.cpp memory_queue_test.cpp
  LIBRARIES sdfbake_app)
