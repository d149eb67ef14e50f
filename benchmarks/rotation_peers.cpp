// Eigen's and tf2's rotation maths over arrays of x, y, z, w rows, for ctypes.
#include <Eigen/Geometry>
#include <tf2/LinearMath/Matrix3x3.h>
#include <tf2/LinearMath/Quaternion.h>

template <class T>
static void slerp_rows(long n, const T* a, const T* b, const T* t, T* out) {
  using Q = Eigen::Quaternion<T>;
  for (long i = 0; i < n; ++i) {
    Eigen::Map<Q>(out + 4 * i) =
        Eigen::Map<const Q>(a + 4 * i).slerp(t[i], Eigen::Map<const Q>(b + 4 * i));
  }
}

static tf2::Quaternion load(const double* q) { return {q[0], q[1], q[2], q[3]}; }

static void store(const tf2::Quaternion& q, double* out) {
  out[0] = q.x(), out[1] = q.y(), out[2] = q.z(), out[3] = q.w();
}

extern "C" {

void eigen_slerp(long n, const double* a, const double* b, const double* t, double* out) {
  slerp_rows(n, a, b, t, out);
}

void eigen_slerp_float32(long n, const float* a, const float* b, const float* t, float* out) {
  slerp_rows(n, a, b, t, out);
}

void eigen_multiply(long n, const double* a, const double* b, double* out) {
  using Q = Eigen::Quaterniond;
  for (long i = 0; i < n; ++i) {
    Eigen::Map<Q>(out + 4 * i) = Q(a + 4 * i) * Q(b + 4 * i);
  }
}

void eigen_from_matrix(long n, const double* m, double* out) {
  using Rows = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;
  for (long i = 0; i < n; ++i) {
    Eigen::Map<Eigen::Quaterniond>(out + 4 * i) = Eigen::Quaterniond(Rows(m + 9 * i));
  }
}

void tf2_slerp(long n, const double* a, const double* b, const double* t, double* out) {
  for (long i = 0; i < n; ++i) store(load(a + 4 * i).slerp(load(b + 4 * i), t[i]), out + 4 * i);
}

void tf2_from_rpy(long n, const double* rpy, double* out) {
  for (long i = 0; i < n; ++i) {
    tf2::Quaternion q;
    q.setRPY(rpy[3 * i], rpy[3 * i + 1], rpy[3 * i + 2]);
    store(q, out + 4 * i);
  }
}
}
