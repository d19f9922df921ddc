add_unit_tests(sdfbake_core_tests
  SOURCES
    backend_test.cpp
    distance_test.cpp
    harness.cpp
    option_test.cpp
    oracle.cpp
    plan_test.cpp
    shapes.cpp
    sign_test.cpp
  LIBRARIES sdfbake_core sdfbake_cuda)
