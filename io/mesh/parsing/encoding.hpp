// Turns a text file's bytes into plain ASCII text, and offsets in that text into line numbers.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "io/mesh/input.hpp"

namespace sdfbake::mesh_io {

// The first few kilobytes as read_text would hand them over, or nothing if they are binary.
std::string text_head(std::string_view bytes);

// Calls `read` with the file as text of one byte a character, whether it was UTF-8, UTF-16, UTF-32
// or a legacy code page. Only ASCII carries meaning in a mesh; byte-order marks and no-break spaces
// become blanks. Places come out as line numbers.
void read_text(const Input& input, const std::function<void(const Input&)>& read);

// Calls `read` with the input as it is. Places come out as line numbers.
void read_by_line(const Input& input, const std::function<void(const Input&)>& read);

}  // namespace sdfbake::mesh_io
