// A polynomial in x, y and z whose terms all have one degree. It stands for a symmetric tensor.
#pragma once

#include <array>

#include "core/geometry/vector.hpp"

namespace sdfbake {

template <int Degree>
struct Homogeneous {
  static constexpr int kTerms = (Degree + 1) * (Degree + 2) / 2;

  std::array<double, kTerms> factors = {};

  // The factor of the term with these powers of y and z.
  SDFBAKE_SHARED double& operator()(int y, int z) { return factors[(y + z) * (y + z + 1) / 2 + z]; }
  SDFBAKE_SHARED double operator()(int y, int z) const {
    return factors[(y + z) * (y + z + 1) / 2 + z];
  }

  SDFBAKE_SHARED Homogeneous plus(double share, const Homogeneous& other) const {
    Homogeneous sum;
    for_each_term([&](int /*x*/, int y, int z)
                      SDFBAKE_INLINE { sum(y, z) = (*this)(y, z) + share * other(y, z); });
    return sum;
  }

  // Times a.x x + a.y y + a.z z.
  SDFBAKE_SHARED Homogeneous<Degree + 1> times(Vec3d a) const {
    Homogeneous<Degree + 1> product;
    // Adding minus zero is no work.
    product.for_each_term([&](int x, int y, int z) SDFBAKE_INLINE {
      product(y, z) = (x > 0 ? (*this)(y, z) * a.x : -0.0) +
                      (y > 0 ? (*this)(y - 1, z) * a.y : -0.0) +
                      (z > 0 ? (*this)(y, z - 1) * a.z : -0.0);
    });
    return product;
  }

  SDFBAKE_SHARED Homogeneous<Degree - 2> laplacian() const {
    Homogeneous<Degree - 2> sum;
    sum.for_each_term([&](int x, int y, int z) SDFBAKE_INLINE {
      sum(y, z) = (x + 2) * (x + 1) * (*this)(y, z) + (y + 2) * (y + 1) * (*this)(y + 2, z) +
                  (z + 2) * (z + 1) * (*this)(y, z + 2);
    });
    return sum;
  }

  // Of the tensor: the sum of its entries' squares.
  SDFBAKE_SHARED double squared_norm() const {
    constexpr std::array<double, 5> kFactorials = {1, 1, 2, 6, 24};
    double sum = 0;
    for_each_term([&](int x, int y, int z) SDFBAKE_INLINE {
      sum += (*this)(y, z) * (*this)(y, z) *
             (kFactorials[x] * kFactorials[y] * kFactorials[z] / kFactorials[Degree]);
    });
    return sum;
  }

  // Calls visit(x, y, z) with the powers of each.
  template <class Visit>
  SDFBAKE_SHARED static void for_each_term(Visit visit) {
    SDFBAKE_UNROLL
    for (int both = 0; both <= Degree; ++both) {
      SDFBAKE_UNROLL
      for (int z = 0; z <= both; ++z) visit(Degree - both, both - z, z);
    }
  }
};

}  // namespace sdfbake
