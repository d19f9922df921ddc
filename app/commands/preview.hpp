// sdfbake preview: draws slices and a shaded view of a field.
#pragma once

#include "app/commands/command.hpp"

namespace sdfbake {

std::unique_ptr<Command> make_preview_command();

}  // namespace sdfbake
