// sdfbake devices: lists the GPUs and the CPU's vector instructions.
#pragma once

#include "app/commands/command.hpp"

namespace sdfbake {

std::unique_ptr<Command> make_devices_command();

}  // namespace sdfbake
