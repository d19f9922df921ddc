// Compresses a VDB node's values.
#pragma once

#include <memory>
#include <string_view>

#include "io/field/field_file.hpp"
#include "io/file/ordered_write.hpp"

namespace sdfbake {

// For one thread. Equal series of calls give equal bytes.
class VdbCodec {
 public:
  explicit VdbCodec(Compression compression);
  VdbCodec(const VdbCodec&) = delete;
  VdbCodec& operator=(const VdbCodec&) = delete;
  ~VdbCodec();

  // Appends at most a leaf's values, which are `value_bytes` (2 or 4) bytes each.
  void encode(const void* values, int count, int value_bytes, Piece& piece);

 private:
  struct State;

  // Both return the size of what they wrote, or 0 if it would save nothing.
  size_t to_blosc(const char* values, int count, int value_bytes, char* out);
  size_t to_zip(const char* values, int bytes, char* out);

  Compression compression_;
  std::unique_ptr<State> state_;
};

}  // namespace sdfbake
