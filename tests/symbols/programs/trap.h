/* For programs that a test traces. */

#pragma once

/* Stops the program for its tracer, at an address inside the same statement. */
#define TRAP() __asm__ volatile("int3; nop" ::: "memory")

/* After a call, keeps it from becoming a jump. */
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

#define NOT_INLINED __attribute__ ((noinline))
#define INLINED static inline __attribute__ ((always_inline))
