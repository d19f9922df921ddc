// consumer MESH FIELD.vdb: bakes in two contexts at once, writes the field, and reads it back.
#include <future>
#include <iostream>
#include <sdfbake/sdfbake.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  const sdfbake::Mesh mesh = sdfbake::read_mesh(argv[1]);
  auto other = std::async(std::launch::async, [&] {
    return sdfbake::bake(mesh, {}, sdfbake::Context({.threads = 1})).field.hash();
  });
  const auto baked = sdfbake::bake(mesh);
  sdfbake::write_field(argv[2], baked.field);

  const std::string hash = baked.field.hash();
  return other.get() == hash && sdfbake::read_field(argv[2]).field.hash() == hash ? 0 : 1;
} catch (const sdfbake::Error& error) {
  std::cerr << error.what() << '\n';
  return static_cast<int>(error.fault());
} catch (const std::exception&) {
  return 1;
}
