// GCC and Clang vector types.
#pragma once
using Floats = float __attribute__((vector_size(16)));
using Ints = int __attribute__((vector_size(16)));
using Bytes = unsigned char __attribute__((vector_size(16)));
using Three = double __attribute__((ext_vector_type(3)));
[[gnu::noinline]] inline Floats rotate(Floats v) { return __builtin_shufflevector(v, -v, 1, 6, 3, 4); }
inline double run(int i, const double* in) {
  Floats v = {static_cast<float>(in[i % 64]), 2, static_cast<float>(i), -3};
  v[i % 4] += 1;
  const Floats w = v > rotate(v) ? v * v : __builtin_elementwise_abs(v);
  const Bytes bytes =
      __builtin_elementwise_add_sat(__builtin_bit_cast(Bytes, __builtin_convertvector(w, Ints) << 3), Bytes{} + 200);
  const Three t = Three{in[0], in[1], in[2]}.zxy * w[i % 3];
  return w[(i + 1) % 4] + __builtin_reduce_xor(bytes) + bytes[i % 16] + t.x - t.z;
}
