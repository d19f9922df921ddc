// sdfbake verify: bakes on the chosen back end and on the reference, and compares the bits.
#pragma once

#include "api/backends.hpp"
#include "app/commands/command.hpp"

namespace sdfbake {

std::unique_ptr<Command> make_verify_command(BackendSource source);

}  // namespace sdfbake
