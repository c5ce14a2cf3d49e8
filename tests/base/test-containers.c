#include "config.h"

#include "test-base.h"

#include "fnl-blob-arena.h"
#include "fnl-id-map.h"
#include "fnl-interner.h"
#include "fnl-parallel.h"

typedef struct
{
  FnlTime time;
  guint serial;
} Element;

typedef struct
{
  FnlPagedArray array;
  GArray *expected;
  guint64 first;
} State;

static void
assert_state (const State *state)
{
  g_assert_cmpuint (state->array.first, ==, state->first);
  g_assert_cmpuint (state->array.end, ==, state->expected->len);
  for (guint64 i = state->first; i < state->expected->len; i++)
    g_assert_cmpuint (fnl_paged_array_at (&state->array, Element, i)->serial, ==,
                      g_array_index (state->expected, guint, i));
}

static void
change_at_random (State *state, GRand *rand, guint *serial)
{
  guint index = g_rand_int_range (rand, (int) state->first, (int) state->expected->len + 1);
  int choice = g_rand_int_range (rand, 0, 10);

  if (choice < 5)
    for (int n = g_rand_int_range (rand, 0, 700); n > 0; n--)
      {
        fnl_paged_array_push (&state->array, Element, 0, ++*serial);
        g_array_append_val (state->expected, *serial);
      }
  else if (choice < 8 && index < state->expected->len)
    ((Element *) fnl_paged_array_edit (&state->array, index))->serial =
        g_array_index (state->expected, guint, index) = ++*serial;
  else if (choice == 8)
    fnl_paged_array_drop_front (&state->array, state->first = index);
  else
    {
      fnl_paged_array_truncate (&state->array, index);
      g_array_set_size (state->expected, index);
    }
}

static void
test_copies_never_change (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  State state = { .expected = g_array_new (FALSE, FALSE, sizeof (guint)) };
  State copies[40];
  guint serial = 0;

  fnl_paged_array_init (&state.array, sizeof (Element));
  for (guint i = 0; i < G_N_ELEMENTS (copies); i++)
    {
      for (guint j = 0; j < 8; j++)
        change_at_random (&state, rand, &serial);
      copies[i] = (State){ .expected = g_array_copy (state.expected), .first = state.first };
      fnl_paged_array_init_copy (&copies[i].array, &state.array);
    }
  fnl_paged_array_clear (&state.array);
  g_array_unref (state.expected);

  for (guint i = 0; i < G_N_ELEMENTS (copies); i++)
    {
      assert_state (&copies[i]);
      fnl_paged_array_clear (&copies[i].array);
      g_array_unref (copies[i].expected);
    }
}

static void
test_sort_is_stable_and_spares_copies (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_auto (FnlPagedArray) array = { 0 };
  g_auto (FnlPagedArray) copy = { 0 };

  /* Each `end` is the element's place in the order of arrival. */
  fnl_paged_array_init (&array, sizeof (FnlRange));
  for (int i = 0; i < 5000; i++)
    fnl_paged_array_push (&array, FnlRange, g_rand_int_range (rand, 0, 50), i);
  fnl_paged_array_drop_front (&array, 700);
  fnl_paged_array_init_copy (&copy, &array);
  fnl_paged_array_sort (&array);

  FNL_FOR_ALL (FnlRange, item, &copy)
    g_assert_cmpint (item->end, ==, item_index);
  FNL_FOR_INDICES (FnlRange, item, &array, array.first + 1, array.end)
    {
      const FnlRange *before = fnl_paged_array_get (&array, item_index - 1);

      g_assert_true (before->start < item->start
                     || (before->start == item->start && before->end < item->end));
      g_assert_cmpint (item->start, ==, fnl_paged_array_at (&copy, FnlRange, item->end)->start);
    }
}

static void
test_sort_and_search (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);
  g_auto (FnlPagedArray) array = { 0 };

  fnl_paged_array_init (&array, sizeof (Element));
  for (guint i = 0; i < 3000; i++)
    {
      fnl_paged_array_push (&array, Element, i / 4 + g_rand_int_range (rand, 0, 30), i);
      if (i % 97 == 0)
        fnl_paged_array_sort (&array);
    }
  fnl_paged_array_sort (&array);

  for (guint64 i = 1; i < array.end; i++)
    {
      const Element *before = fnl_paged_array_get (&array, i - 1);
      const Element *element = fnl_paged_array_get (&array, i);

      g_assert_true (before->time < element->time
                     || (before->time == element->time && before->serial < element->serial));
      if (before->time < element->time)
        {
          g_assert_cmpuint (fnl_paged_array_search (&array, element->time), ==, i);
          g_assert_cmpuint (fnl_paged_array_search_from (
                                &array, g_rand_int_range (rand, 0, (int) i + 1), element->time),
                            ==, i);
        }
    }
  g_assert_cmpuint (fnl_paged_array_search_from (&array, 5, 9999), ==, array.end);
}

static void
test_heap (void)
{
  g_autofree char *large = g_strnfill (200000, 'x');
  FnlBlobArena heap;
  FnlBlobArena copy;
  FnlBlobRef first;
  FnlBlobRef second;
  FnlBlobRef last;

  fnl_blob_arena_init (&heap);
  first = fnl_blob_arena_add (&heap, 1, "first", 5);
  second = fnl_blob_arena_add (&heap, 2, large, strlen (large));
  last = fnl_blob_arena_add (&heap, 3, "last", 4);
  fnl_blob_arena_init_copy (&copy, &heap);
  fnl_blob_arena_drop_before (&heap, 3);

  g_assert_cmpstr (fnl_blob_arena_get (&heap, first, NULL), ==, "");
  g_assert_cmpstr (fnl_blob_arena_get (&heap, last, NULL), ==, "last");
  g_assert_cmpuint (fnl_blob_arena_get_memory_size (&heap), <, strlen (large));
  g_assert_cmpstr (fnl_blob_arena_get (&copy, first, NULL), ==, "first");
  g_assert_cmpstr (fnl_blob_arena_get (&copy, second, NULL), ==, large);
  g_assert_cmpstr (fnl_blob_arena_get (&copy, 0, NULL), ==, "");
  fnl_blob_arena_clear (&heap);
  fnl_blob_arena_clear (&copy);
}

static void
test_id_map (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);
  g_auto (FnlIdMap) map = { 0 };
  guint64 expected[500];

  memset (expected, 0xFF, sizeof expected);
  for (guint64 i = 0; i < 20000; i++)
    {
      guint64 slot = g_rand_int_range (rand, 0, G_N_ELEMENTS (expected));

      g_assert_cmpuint (fnl_id_map_lookup (&map, slot << 40), ==, expected[slot]);
      expected[slot] = g_rand_boolean (rand) ? i : FNL_ID_MAP_MISSING;
      if (expected[slot] == i)
        fnl_id_map_insert (&map, slot << 40, i);
      else
        fnl_id_map_remove (&map, slot << 40);
    }
}

/* Chrome's flow ids count up in their upper half. */
static void
test_id_hash (void)
{
  g_autoptr (GHashTable) hashes = g_hash_table_new (NULL, NULL);

  for (guint64 i = 0; i < 1000; i++)
    for (guint shift = 0; shift <= 48; shift += 16)
      g_hash_table_add (hashes, GUINT_TO_POINTER (fnl_id_hash (&(guint64){ (i + 1) << shift })));

  g_assert_cmpuint (g_hash_table_size (hashes), ==, 4000);
}

static void
test_interner (void)
{
  g_autoptr (FnlInterner) interner = fnl_interner_new ();
  const char *tick = fnl_interner_add (interner, "Ticks", 4);

  for (guint i = 0; i < 1000; i++)
    fnl_interner_add (interner, (const char *) &i, sizeof i);

  g_assert_cmpstr (tick, ==, "Tick");
  g_assert_true (fnl_interner_add (interner, "Tick", 4) == tick);
  g_assert_cmpstr (fnl_interner_add (interner, "a\0b\xFF", 4), ==, "a\uFFFDb\uFFFD");
  g_assert_cmpstr (fnl_interner_add (interner, NULL, 0), ==, "");
}

static void
count_cell (gsize index, guint worker, gpointer data)
{
  g_assert_cmpuint (worker, <, fnl_parallel_get_n_workers ());
  ((guint *) data)[index]++;
}

static void
count_row (gsize index, guint worker, gpointer data)
{
  fnl_parallel_for (100, count_cell, (guint *) data + 100 * index);
}

static void
test_nested_loops (void)
{
  guint visits[100 * 100] = { 0 };

  fnl_parallel_for (100, count_row, visits);
  for (guint i = 0; i < G_N_ELEMENTS (visits); i++)
    g_assert_cmpuint (visits[i], ==, 1);
}

void
add_containers_tests (void)
{
  g_test_add_func ("/paged-array/copies-never-change", test_copies_never_change);
  g_test_add_func ("/paged-array/stable-sort", test_sort_is_stable_and_spares_copies);
  g_test_add_func ("/paged-array/sort-and-search", test_sort_and_search);
  g_test_add_func ("/heap/drop", test_heap);
  g_test_add_func ("/id-map/random", test_id_map);
  g_test_add_func ("/id-map/hash", test_id_hash);
  g_test_add_func ("/interner/valid-and-unique", test_interner);
  g_test_add_func ("/parallel/nested", test_nested_loops);
}
