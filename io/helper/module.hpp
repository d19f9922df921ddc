// A module links a library that most runs never need, so that they do not wait for it to load.
#pragma once

namespace sdfbake {

struct ModuleName {
  const char* file;
  const char* symbol;  // of a struct whose first member is sdfbake's version, as a C string
  const char* serves;  // such as "EXR files"
};

// The module's struct. It is looked for as the helper programs are, and stays loaded.
const void* load_module(const ModuleName& name);

}  // namespace sdfbake
