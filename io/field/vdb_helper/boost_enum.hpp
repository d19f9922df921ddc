// Comes before OpenVDB's headers. Release 10 uses a part of Boost 1.74 that casts -1 to this enum
// at compile time, which recent versions of clang refuse unless the enum has an underlying type.
#pragma once

#define BOOST_NUMERIC_CONVERSION_UDT_BUILTIN_MIXTURE_ENUM_FLC_12NOV2002_HPP

namespace boost::numeric {
enum udt_builtin_mixture_enum : int { builtin_to_builtin, builtin_to_udt, udt_to_builtin, udt_to_udt };
}  // namespace boost::numeric
