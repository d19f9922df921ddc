// Compiles a function for wider vector instructions than every x86-64 has. Only what is inlined
// into it gets them.
#pragma once

namespace sdfbake {

#ifdef __x86_64__
#define SDFBAKE_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#define SDFBAKE_AVX512 \
  __attribute__((target("avx512f,avx512vl,avx512dq,avx512bw,fma,bmi,bmi2,popcnt")))

inline bool has_avx2() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
}

inline bool has_avx512() {
  return has_avx2() && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512bw");
}

template <class Body>
SDFBAKE_AVX2 void run_with_avx2(const Body& body) {
  body();
}
#endif

// Calls a lambda that is marked SDFBAKE_INLINE, with AVX2 where there is that. The bits are the
// same.
template <class Body>
void run_with_wide_vectors(const Body& body) {
#ifdef __x86_64__
  if (has_avx2()) return run_with_avx2(body);
#endif
  body();
}

}  // namespace sdfbake
