// Tells the user what the repairs found, and what to do about it.
#pragma once

#include "core/plan/plan.hpp"
#include "core/repair/defects.hpp"
#include "core/support/error.hpp"

namespace sdfbake {

// Says nothing of what the plan's options already mend.
void warn_of(const Defects& found, const Plan& plan, Warnings& warnings);

}  // namespace sdfbake
