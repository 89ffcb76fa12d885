// _Float16 and __bf16.
#pragma once
#define CASE_TOLERANCE 2e-3
inline double run(int i, const double* in) {
  _Float16 values[4];
  for (int k = 0; k < 4; ++k)
    values[k] = static_cast<_Float16>(in[(i + k) % 64] / 3);
  const _Float16 product = values[i % 4] * values[1];
  const _Float16 sum = product + static_cast<_Float16>(i % 5);
  const auto brain = __builtin_bit_cast(__bf16, static_cast<short>(0x3F80 + i));
  return static_cast<double>(sum) + static_cast<float>(brain) + (values[0] < values[3] ? 1 : 0) +
         static_cast<int>(-sum);
}
