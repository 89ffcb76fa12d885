// SSE2 intrinsics, as hand-vectorised code uses them.
// Not with: fast-math (it changes what the host computes)
#pragma once
#include <emmintrin.h>
inline double run(int i, const double* in) {
  const __m128d pair = _mm_max_pd(_mm_loadu_pd(in + i % 60), _mm_set1_pd(1.5));
  const __m128 four =
      _mm_min_ps(_mm_movelh_ps(_mm_cvtpd_ps(pair), _mm_set1_ps(static_cast<float>(i))), _mm_set1_ps(99.5F));
  const __m128i whole = _mm_cvtps_epi32(_mm_mul_ps(_mm_sqrt_ps(four), _mm_set1_ps(37)));
  const __m128i shorts = _mm_packs_epi32(whole, _mm_slli_epi32(whole, i % 12));
  const __m128i bytes = _mm_packus_epi16(_mm_mulhi_epi16(shorts, _mm_set1_epi16(9000)), shorts);
  const __m128i sums =
      _mm_add_epi32(_mm_sad_epu8(bytes, _mm_avg_epu8(bytes, whole)), _mm_madd_epi16(shorts, _mm_set1_epi16(3)));
  return _mm_cvtsi128_si32(sums) + _mm_movemask_ps(_mm_cmplt_ps(four, _mm_set1_ps(3))) + _mm_movemask_epi8(bytes) +
         _mm_cvttsd_si32(pair);
}
