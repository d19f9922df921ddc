// sdfbake diff: compares two fields, or two folders of them.
#pragma once

#include "app/commands/command.hpp"

namespace sdfbake {

std::unique_ptr<Command> make_diff_command();

}  // namespace sdfbake
