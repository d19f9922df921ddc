// sdfbake bake: turns meshes, or folders of them, into fields.
#pragma once

#include "api/backends.hpp"
#include "app/commands/command.hpp"

namespace sdfbake {

std::unique_ptr<Command> make_bake_command(BackendSource source);

}  // namespace sdfbake
