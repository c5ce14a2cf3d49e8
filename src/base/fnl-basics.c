#include "config.h"

#include "fnl-basics.h"

void
fnl_array_reverse (GArray *array)
{
  gsize size = g_array_get_element_size (array);

  for (gsize i = 0; i < array->len / 2; i++)
    {
      char *front = array->data + i * size;
      char *back = array->data + (array->len - 1 - i) * size;

      for (gsize byte = 0; byte < size; byte++)
        {
          char swapped = front[byte];

          front[byte] = back[byte];
          back[byte] = swapped;
        }
    }
}
