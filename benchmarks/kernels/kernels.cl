/* Plain kernels, with one item for each output and sizes that are known only at run time. See dialect.h. */

KERNEL(triad, GLOBAL float* out, GLOBAL const float* x, GLOBAL const float* y, float a, long n) {
  const long i = ID(0);
  WITHIN(i < n);
  out[i] = x[i] + a * y[i];
}

KERNEL(black_scholes, GLOBAL float* call, GLOBAL const float* price, GLOBAL const float* strike, GLOBAL const float* years, float rate, float volatility, long n) {
  const long i = ID(0);
  WITHIN(i < n);
  const float s = price[i] + 1.0F, k = strike[i] + 1.0F, t = years[i] + 0.25F;
  const float spread = volatility * sqrt(t);
  const float d1 = (log(s / k) + (rate + 0.5F * volatility * volatility) * t) / spread;
  const float d2 = d1 - spread;
  call[i] = s * 0.5F * (1.0F + erf(d1 * 0.70710678F)) - k * exp(-rate * t) * 0.5F * (1.0F + erf(d2 * 0.70710678F));
}

KERNEL(mandelbrot, GLOBAL int* counts, int steps, long width, long height) {
  const long x = ID(0), y = ID(1);
  WITHIN(x < width && y < height);
  const float cr = -2.0F + 3.0F * (float)x / (float)width, ci = -1.5F + 3.0F * (float)y / (float)height;
  float zr = 0, zi = 0;
  int count = 0;
  while (count < steps && zr * zr + zi * zi <= 4.0F) {
    const float next = zr * zr - zi * zi + cr;
    zi = 2.0F * zr * zi + ci;
    zr = next;
    ++count;
  }
  counts[y * width + x] = count;
}

KERNEL(nbody, GLOBAL float* force, GLOBAL const float* bodies, long n) {
  const long i = ID(0);
  WITHIN(i < n);
  const float x = bodies[4 * i], y = bodies[4 * i + 1], z = bodies[4 * i + 2];
  float fx = 0, fy = 0, fz = 0;
  for (long j = 0; j < n; ++j) {
    const float dx = bodies[4 * j] - x, dy = bodies[4 * j + 1] - y, dz = bodies[4 * j + 2] - z;
    const float squared = dx * dx + dy * dy + dz * dz + 0.01F;
    const float pull = bodies[4 * j + 3] / (squared * sqrt(squared));
    fx += pull * dx;
    fy += pull * dy;
    fz += pull * dz;
  }
  force[3 * i] = fx;
  force[3 * i + 1] = fy;
  force[3 * i + 2] = fz;
}

/* The result's extents are n0, n1 and n2; the source's strides along those are s0, s1 and s2. */
KERNEL(permute, GLOBAL float* out, GLOBAL const float* in, long n0, long n1, long n2, long s0, long s1, long s2) {
  const long i = ID(0);
  WITHIN(i < n0 * n1 * n2);
  out[i] = in[i / n2 / n1 * s0 + i / n2 % n1 * s1 + i % n2 * s2];
}

KERNEL(convolve, GLOBAL float* out, GLOBAL const float* in, GLOBAL const float* weights, long radius, long width, long height) {
  const long x = ID(0), y = ID(1);
  WITHIN(x < width && y < height);
  float sum = 0;
  for (long dy = -radius; dy <= radius; ++dy) {
    for (long dx = -radius; dx <= radius; ++dx)
      sum += weights[(dy + radius) * (2 * radius + 1) + dx + radius] * in[CLAMP(y + dy, 0, height - 1) * width + CLAMP(x + dx, 0, width - 1)];
  }
  out[y * width + x] = sum;
}

KERNEL(stencil, GLOBAL float* out, GLOBAL const float* in, long n) {
  const long x = ID(0), y = ID(1), z = ID(2);
  WITHIN(x < n && y < n && z < n);
  const long i = (z * n + y) * n + x;
  if (x > 0 && x < n - 1 && y > 0 && y < n - 1 && z > 0 && z < n - 1)
    out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n] - 6.0F * in[i];
}

KERNEL(saturating_add, GLOBAL unsigned char* out, GLOBAL const unsigned char* x, GLOBAL const unsigned char* y, long n) {
  const long i = ID(0);
  WITHIN(i < n);
  const int sum = x[i] + y[i];
  out[i] = (unsigned char)(sum > 255 ? 255 : sum);
}

KERNEL(transpose, GLOBAL float* out, GLOBAL const float* in, long width, long height) {
  const long x = ID(0), y = ID(1);
  WITHIN(x < width && y < height);
  out[y * width + x] = in[x * height + y];
}

KERNEL(strided_cosine, GLOBAL float* out, GLOBAL const float* in, GLOBAL const float* bias, long columns, long rows) {
  const long i = ID(0);
  WITHIN(i < rows * columns);
  out[i] = 3.0F * cos(in[2 * (i / columns) * columns + i % columns]) + bias[i % columns];
}

KERNEL(row_sums, GLOBAL float* out, GLOBAL const float* in, long columns, long rows) {
  const long row = ID(0);
  WITHIN(row < rows);
  float sum = 0;
  for (long k = 0; k < columns; ++k)
    sum += in[row * columns + k];
  out[row] = sum;
}

KERNEL(column_sums, GLOBAL float* out, GLOBAL const float* in, long columns, long rows) {
  const long column = ID(0);
  WITHIN(column < columns);
  float sum = 0;
  for (long k = 0; k < rows; ++k)
    sum += in[k * columns + column];
  out[column] = sum;
}

KERNEL(batched_matmul, GLOBAL float* out, GLOBAL const float* a, GLOBAL const float* b, long n, long batches) {
  const long i = ID(0);
  WITHIN(i < batches * n * n);
  const long start = i / (n * n) * n * n, row = i / n % n, column = i % n;
  float sum = 0;
  for (long k = 0; k < n; ++k)
    sum += a[start + row * n + k] * b[start + k * n + column];
  out[i] = sum;
}

KERNEL(sparse_product, GLOBAL float* out, GLOBAL const float* values, GLOBAL const int* offsets, GLOBAL const float* x, long rows) {
  const long row = ID(0);
  float sum = 0;
  for (long k = 0; k < 4 + offsets[row] % 8; ++k)
    sum += values[k * rows + row] * x[(row + offsets[k * rows + row]) % rows];
  out[row] = sum;
}

KERNEL(nearest_centre, GLOBAL int* labels, GLOBAL const float* points, GLOBAL const float* centres, long dimensions, long count, long n) {
  const long i = ID(0);
  float best = 1e30F;
  for (long c = 0; c < count; ++c) {
    float distance = 0;
    for (long d = 0; d < dimensions; ++d) {
      const float step = points[d * n + i] - centres[c * dimensions + d];
      distance += step * step;
    }
    if (distance < best) {
      best = distance;
      labels[i] = (int)c;
    }
  }
}

KERNEL(life, GLOBAL unsigned char* next, GLOBAL const unsigned char* cells, long width, long height) {
  const long x = ID(0), y = ID(1);
  int alive = 0;
  for (long dy = -1; dy <= 1; ++dy) {
    for (long dx = -1; dx <= 1; ++dx)
      alive += cells[(y + dy + height) % height * width + (x + dx + width) % width] & 1;
  }
  next[y * width + x] = alive == 3 || (alive == 4 && (cells[y * width + x] & 1) != 0);
}

KERNEL(bilateral, GLOBAL float* out, GLOBAL const float* in, long radius, long width, long height) {
  const long x = ID(0), y = ID(1);
  float sum = 0, total = 0;
  for (long dy = -radius; dy <= radius; ++dy) {
    for (long dx = -radius; dx <= radius; ++dx) {
      const float value = in[CLAMP(y + dy, 0, height - 1) * width + CLAMP(x + dx, 0, width - 1)];
      const float change = value - in[y * width + x];
      const float weight = exp(-0.1F * (float)(dx * dx + dy * dy) - 8.0F * change * change);
      sum += weight * value;
      total += weight;
    }
  }
  out[y * width + x] = sum / total;
}

KERNEL(collatz, GLOBAL int* lengths, int limit) {
  unsigned long value = (unsigned long)ID(0) + 1;
  int steps = 0;
  for (; value != 1 && steps < limit; ++steps)
    value = value % 2 == 0 ? value / 2 : 3 * value + 1;
  lengths[ID(0)] = steps;
}

KERNEL(grey, GLOBAL unsigned char* out, GLOBAL const unsigned char* rgb) {
  const long i = ID(0);
  out[i] = (unsigned char)((77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8);
}

KERNEL(yuv_to_rgb, GLOBAL unsigned char* rgb, GLOBAL const unsigned char* luma, GLOBAL const unsigned char* chroma, long width) {
  const long x = ID(0), y = ID(1), pair = y / 2 * width + x / 2 * 2;
  const int c = 298 * (luma[y * width + x] - 16) + 128, u = chroma[pair] - 128, v = chroma[pair + 1] - 128;
  const int r = (c + 409 * v) >> 8, g = (c - 100 * u - 208 * v) >> 8, b = (c + 516 * u) >> 8;
  rgb[3 * (y * width + x)] = (unsigned char)CLAMP(r, 0, 255);
  rgb[3 * (y * width + x) + 1] = (unsigned char)CLAMP(g, 0, 255);
  rgb[3 * (y * width + x) + 2] = (unsigned char)CLAMP(b, 0, 255);
}

KERNEL(lattice_gas, GLOBAL float* next, GLOBAL const float* now, long width, long height) {
  const long x = ID(0), y = ID(1);
  float arrived[9], density = 0, ux = 0, uy = 0;
  for (int k = 0; k < 9; ++k) {
    const int dx = k % 3 - 1, dy = k / 3 - 1;
    arrived[k] = 0.1F + now[(k * height + (y + height - dy) % height) * width + (x + width - dx) % width];
    density += arrived[k];
    ux += (float)dx * arrived[k];
    uy += (float)dy * arrived[k];
  }
  ux /= density;
  uy /= density;
  for (int k = 0; k < 9; ++k) {
    const int dx = k % 3 - 1, dy = k / 3 - 1;
    const float along = (float)dx * ux + (float)dy * uy;
    const float weight = (dx == 0 ? 4.0F : 1.0F) * (dy == 0 ? 4.0F : 1.0F) / 36.0F;
    const float settled = weight * density * (1.0F + 3.0F * along + 4.5F * along * along - 1.5F * (ux * ux + uy * uy));
    next[(k * height + y) * width + x] = arrived[k] + 0.6F * (settled - arrived[k]);
  }
}

KERNEL(kepler, GLOBAL double* anomaly, GLOBAL const double* mean, GLOBAL const double* eccentricity) {
  const double m = 3.0 * mean[ID(0)], e = 0.9 * eccentricity[ID(0)];
  double angle = m;
  for (int round = 0; round < 50; ++round) {
    const double change = (angle - e * sin(angle) - m) / (1.0 - e * cos(angle));
    angle -= change;
    if (change * change < 1e-20)
      break;
  }
  anomaly[ID(0)] = angle;
}

KERNEL(nearest_sphere, GLOBAL float* depth, GLOBAL const float* spheres, long count, long width) {
  const float u = (float)ID(0) / (float)width - 0.5F, v = (float)ID(1) / (float)width - 0.5F;
  const float scale = 1.0F / sqrt(u * u + v * v + 1.0F);
  float nearest = 100.0F;
  for (long k = 0; k < count; ++k) {
    const float x = 4.0F * spheres[4 * k] - 2.0F, y = 4.0F * spheres[4 * k + 1] - 2.0F, z = 3.0F + spheres[4 * k + 2];
    const float along = (u * x + v * y + z) * scale;
    const float inside = 0.1F * spheres[4 * k + 3] - (x * x + y * y + z * z - along * along);
    if (inside > 0 && along - sqrt(inside) < nearest)
      nearest = along - sqrt(inside);
  }
  depth[ID(1) * width + ID(0)] = nearest;
}

/* A system for each item, with the items' coefficients side by side. */
KERNEL(tridiagonal, GLOBAL float* x, GLOBAL const float* off, GLOBAL const float* right, long systems) {
  const long i = ID(0);
  float upper[32], value[32], before = 0, carried = 0;
  for (long k = 0; k < 32; ++k) {
    const float pivot = 3.0F - off[k * systems + i] * before;
    before = upper[k] = off[k * systems + i] / pivot;
    carried = value[k] = (right[k * systems + i] - off[k * systems + i] * carried) / pivot;
  }
  carried = 0;
  for (long k = 31; k >= 0; --k)
    x[k * systems + i] = carried = value[k] - upper[k] * carried;
}

KERNEL(filter, GLOBAL short* out, GLOBAL const short* in, GLOBAL const short* taps, long count) {
  int sum = 0;
  for (long k = 0; k < count; ++k)
    sum += taps[k] * in[ID(0) + k];
  out[ID(0)] = (short)(sum >> 7);
}

KERNEL(common_divisor, GLOBAL int* out, GLOBAL const int* x, GLOBAL const int* y) {
  int a = x[ID(0)] * 65521 + (int)ID(0) % 1000, b = y[ID(0)] * 32749 + 1;
  while (b != 0) {
    const int rest = a % b;
    a = b;
    b = rest;
  }
  out[ID(0)] = a;
}

#ifdef BARRIER
KERNEL(normalise, GLOBAL float* out, GLOBAL const float* in, long columns) {
  LOCAL(float, squares, [128]);
  const long id = LOCAL_ID(0), start = GROUP_ID(0) * columns;
  float own = 0;
  for (long k = id; k < columns; k += LOCAL_SIZE(0))
    own += in[start + k] * in[start + k];
  squares[id] = own;
  for (long step = LOCAL_SIZE(0) / 2; step > 0; step /= 2) {
    BARRIER();
    if (id < step)
      squares[id] += squares[id + step];
  }
  BARRIER();
  for (long k = id; k < columns; k += LOCAL_SIZE(0))
    out[start + k] = in[start + k] / sqrt(squares[0]);
}

KERNEL(group_scan, GLOBAL float* out, GLOBAL const float* in) {
  LOCAL(float, partial, [256]);
  const long id = LOCAL_ID(0);
  partial[id] = in[ID(0)];
  for (long step = 1; step < LOCAL_SIZE(0); step *= 2) {
    BARRIER();
    const float before = id >= step ? partial[id - step] : 0.0F;
    BARRIER();
    partial[id] += before;
  }
  out[ID(0)] = partial[id];
}

KERNEL(reduce, GLOBAL float* sums, GLOBAL const float* in) {
  LOCAL(float, partial, [256]);
  const long id = LOCAL_ID(0);
  partial[id] = in[ID(0)];
  BARRIER();
  for (long step = LOCAL_SIZE(0) / 2; step > 0; step /= 2) {
    if (id < step)
      partial[id] += partial[id + step];
    BARRIER();
  }
  if (id == 0)
    sums[GROUP_ID(0)] = partial[0];
}

KERNEL(matmul, GLOBAL float* out, GLOBAL const float* a, GLOBAL const float* b, long n) {
  LOCAL(float, left, [16][16]);
  LOCAL(float, right, [16][16]);
  const long x = LOCAL_ID(0), y = LOCAL_ID(1), column = ID(0), row = ID(1);
  float sum = 0;
  for (long start = 0; start < n; start += 16) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    BARRIER();
    for (int k = 0; k < 16; ++k)
      sum += left[y][k] * right[k][x];
    BARRIER();
  }
  out[row * n + column] = sum;
}
#endif
