// Tells the user what the repairs found, and what to do about it.
#pragma once

#include "core/error.hpp"
#include "core/plan.hpp"
#include "core/repair/defects.hpp"

namespace sdfbake {

// Says nothing of what the plan's options already mend.
void warn_of(const Defects& found, const Plan& plan, Warnings& warnings);

}  // namespace sdfbake
