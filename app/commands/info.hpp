// sdfbake info: describes meshes and fields.
#pragma once

#include "app/commands/command.hpp"

namespace sdfbake {

std::unique_ptr<Command> make_info_command();

}  // namespace sdfbake
