add_unit_tests(sdfbake_core_tests
  SOURCES
    backend_test.cpp
    cpu/cap_sum_test.cpp
    cpu/packet_rounds_test.cpp
    cpu/packet_terms_test.cpp
    cpu/tricubic_error_test.cpp
    distance_test.cpp
    harness.cpp
    mesh/oriented_tree_test.cpp
    mesh/parallel_rays_test.cpp
    mesh/section_test.cpp
    mesh/winding_walk_test.cpp
    option_test.cpp
    oracle.cpp
    plan_test.cpp
    query/query_test.cpp
    repair/shortcut_test.cpp
    shapes.cpp
    sign_test.cpp
    solid/cracks_test.cpp
    solid/exposure_test.cpp
    solid/property_test.cpp
    solid/solid_test.cpp
    surface/losses_test.cpp
  LIBRARIES sdfbake_api)
# Their headers have the loop hints that only the kernels are built to follow.
set_source_files_properties(cpu/cap_sum_test.cpp cpu/packet_rounds_test.cpp
  cpu/packet_terms_test.cpp cpu/tricubic_error_test.cpp PROPERTIES COMPILE_OPTIONS -Wno-unknown-pragmas)

# Those that bake nothing, by the folder that they test.
add_unit_tests(core_part_tests
  SOURCES
    ../cuda/launch_slices_test.cpp
    field/check_test.cpp
    field/diff_test.cpp
    field/half_test.cpp
    mesh/box_tree_test.cpp
    mesh/triangulate_test.cpp
    os/cores_test.cpp
    os/machine_test.cpp
    os/output_file_test.cpp
    remesh/level_set_test.cpp
    repair/edges_test.cpp
    support/buffer_test.cpp
    support/scope_test.cpp
  LIBRARIES sdfbake_test_fields TBB::tbb)
