/* Vectors, matrices and noise. */

#pragma once

#include <math.h>
#include <stdint.h>

#define DEMO_TAU 6.2831853f

/* x, y and z, with y up. The fourth component is free for other uses. */
typedef float DemoVector __attribute__ ((vector_size (16)));

typedef struct
{
  DemoVector columns[4];
} DemoMatrix;

static inline float
demo_dot (DemoVector a, DemoVector b)
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline float
demo_length (DemoVector v)
{
  return sqrtf (demo_dot (v, v));
}

static inline DemoVector
demo_normalize (DemoVector v)
{
  return v / demo_length (v);
}

static inline DemoVector
demo_cross (DemoVector a, DemoVector b)
{
  return (DemoVector){ a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                       a[0] * b[1] - a[1] * b[0] };
}

/* Returns the matrix that maps a point to the dot products of its offset from @origin with the four
 * @axes, plus @bias. */
static inline DemoMatrix
demo_matrix_from_axes (const DemoVector axes[4], DemoVector origin, DemoVector bias)
{
  DemoMatrix matrix;

  for (int row = 0; row < 4; row++)
    {
      for (int column = 0; column < 3; column++)
        matrix.columns[column][row] = axes[row][column];
      matrix.columns[3][row] = bias[row] - demo_dot (axes[row], origin);
    }

  return matrix;
}

/* A number from 0 to 1 that depends on @seed alone. */
static inline float
demo_random (uint32_t seed)
{
  for (int round = 0; round < 3; round++)
    seed = (seed ^ (seed >> 15)) * 0x2c1b3c6dU + 0x9e3779b9U;

  return (float) (seed >> 8) / (float) (1 << 24);
}

/* A number from -1 to 1 that depends on @seed alone. */
static inline float
demo_random_signed (uint32_t seed)
{
  return 2 * demo_random (seed) - 1;
}
