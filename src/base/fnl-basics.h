/* Small helpers for numbers and arrays that GLib lacks. */

#pragma once

#include <glib.h>

/* The result of a GCompareFunc that sorts numbers in ascending order. */
#define FNL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Each defines a GCompareFunc called @name that sorts values of @Type by their numeric @member. */
#define FNL_DEFINE_ASCENDING(name, Type, member)                                                   \
  static int name (gconstpointer a, gconstpointer b)                                               \
  {                                                                                                \
    return FNL_COMPARE (((const Type *) a)->member, ((const Type *) b)->member);                   \
  }
#define FNL_DEFINE_DESCENDING(name, Type, member)                                                  \
  static int name (gconstpointer a, gconstpointer b)                                               \
  {                                                                                                \
    return FNL_COMPARE (((const Type *) b)->member, ((const Type *) a)->member);                   \
  }

/* Points @it at each element of the GArray @array in turn. The array must not grow meanwhile. */
#define FNL_ARRAY_FOREACH(Type, it, array)                                                         \
  for (Type *it = (Type *) (array)->data;                                                          \
       it != NULL && it < (Type *) (array)->data + (array)->len; it++)

/* The sum of two sizes, or G_MAXUINT64 if it would overflow. */
static inline guint64
fnl_size_add (guint64 a, guint64 b)
{
  return a + MIN (b, G_MAXUINT64 - a);
}

/* The first of 0.1, 0.2, 0.5, 1, 2, 5, 10 and so on that is at least the positive @value. */
double fnl_round_up_for_axis (double value);

void fnl_array_reverse (GArray *array);

/* Counts the elements whose key is below @key, by binary search. An element's key is its first
 * member, a gint64 such as a time, and @array is sorted by it. */
guint fnl_array_count_before (const GArray *array, gint64 key);

/* Like FNL_ARRAY_FOREACH(), for a GPtrArray that holds no NULL. */
#define FNL_PTR_ARRAY_FOREACH(Type, it, array)                                                     \
  for (Type **it##_at = (Type **) (array)->pdata, *it;                                             \
       it##_at != NULL && it##_at < (Type **) (array)->pdata + (array)->len                        \
       && (it = *it##_at) != NULL;                                                                 \
       it##_at++)
