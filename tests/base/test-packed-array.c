#include "config.h"

#include "test-base.h"

#include "fnl-paged-array.h"

typedef struct
{
  FnlTime time;
  guint32 small;
  const char *text;
  guint64 wide;
  gint32 serial;
} Element;

static const FnlMember members[] = { FNL_MEMBER (Element, time), FNL_MEMBER (Element, small),
                                     FNL_MEMBER (Element, text), FNL_MEMBER (Element, wide),
                                     FNL_MEMBER (Element, serial) };
static const FnlPacking packing = FNL_PACKING (Element, members);

/* Each character starts a text of its own. */
static const char texts[700];

/* A packed array, and a plain list of what it should hold. */
typedef struct
{
  FnlPagedArray array;
  GArray *expected;
  guint64 first;
} State;

static void
state_clear (State *state)
{
  fnl_paged_array_clear (&state->array);
  g_array_unref (state->expected);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (State, state_clear)

static State
state_make (void)
{
  State state = { .expected = g_array_new (FALSE, FALSE, sizeof (Element)) };

  fnl_paged_array_init_packed (&state.array, &packing);

  return state;
}

static Element *
get_expected (const State *state, guint64 index)
{
  return &g_array_index (state->expected, Element, index);
}

static void
append (State *state, Element element)
{
  *(Element *) fnl_paged_array_append (&state->array) = element;
  g_array_append_val (state->expected, element);
}

static void
assert_state (const State *state)
{
  g_assert_cmpuint (state->array.first, ==, state->first);
  g_assert_cmpuint (state->array.end, ==, state->expected->len);

  FNL_FOR_ALL (Element, element, &state->array)
    {
      const Element *expected = get_expected (state, element_index);

      g_assert_cmpint (element->time, ==, expected->time);
      g_assert_cmpuint (element->small, ==, expected->small);
      g_assert_true (element->text == expected->text);
      g_assert_cmpuint (element->wide, ==, expected->wide);
      g_assert_cmpint (element->serial, ==, expected->serial);
      g_assert_cmpint (fnl_paged_array_get_time (&state->array, element_index), ==, expected->time);
      g_assert_cmpint (fnl_paged_array_get_number (&state->array, element_index, 4), ==,
                       expected->serial);
    }
}

/* A number of @n_bits bits, or now and then one of the extremes if @has_extremes. */
static guint64
pick_number (GRand *rand, guint n_bits, gboolean has_extremes)
{
  static const guint64 extremes[] = {
    0, G_MAXUINT64, G_MAXINT64, G_MININT64, G_MAXUINT32, 1U << 31
  };
  guint64 high = g_rand_int (rand);

  if (has_extremes && high % 64 < G_N_ELEMENTS (extremes))
    return extremes[high % 64];

  return n_bits > 0 ? (high << 32 | g_rand_int (rand)) >> (64 - n_bits) : 0;
}

/* All elements of one call have numbers of the same widths, so that every width gets its pages. */
static void
append_at_random (State *state, GRand *rand, guint count)
{
  guint time_bits = g_rand_int_range (rand, 0, 65), small_bits = g_rand_int_range (rand, 0, 33);
  guint wide_bits = g_rand_int_range (rand, 0, 65), n_texts = g_rand_int_range (rand, 1, 700);
  gboolean has_extremes = g_rand_int_range (rand, 0, 3) == 0;

  for (guint i = 0; i < count; i++)
    {
      Element element = { .serial = (gint32) state->expected->len - 1000 };
      guint text = g_rand_int_range (rand, 0, (int) n_texts);

      element.time = (FnlTime) pick_number (rand, time_bits, has_extremes);
      element.small = (guint32) pick_number (rand, small_bits, has_extremes);
      element.wide = pick_number (rand, wide_bits, has_extremes);
      element.text = text > 0 ? texts + text : NULL;
      append (state, element);
    }
}

static void
mirror_text (gpointer data, const char **text)
{
  if (*text != NULL)
    *text = texts + sizeof texts - (*text - texts);
}

static void
change_at_random (State *state, GRand *rand)
{
  guint index = g_rand_int_range (rand, (int) state->first, (int) state->expected->len + 1);
  int choice = g_rand_int_range (rand, 0, 16);

  if (choice < 7)
    append_at_random (state, rand, g_rand_int_range (rand, 0, 1500));
  else if (choice < 11 && index < state->expected->len)
    ((Element *) fnl_paged_array_edit (&state->array, index))->wide =
        get_expected (state, index)->wide = pick_number (rand, 64, TRUE);
  else if (choice == 12)
    fnl_paged_array_drop_front (&state->array, state->first = index);
  else if (choice == 13)
    {
      fnl_paged_array_truncate (&state->array, index);
      g_array_set_size (state->expected, index);
    }
  else if (choice == 14)
    {
      fnl_paged_array_replace_texts (&state->array, mirror_text, NULL);
      for (guint64 i = state->first; i < state->expected->len; i++)
        mirror_text (NULL, &get_expected (state, i)->text);
    }
  else
    fnl_paged_array_pack (&state->array);
}

static void
assert_finds_earlier (const State *state, GRand *rand)
{
  guint64 from = g_rand_int_range (rand, (int) state->first, (int) state->expected->len + 1);
  FnlTime time = (FnlTime) pick_number (rand, g_rand_int_range (rand, 0, 40), TRUE);
  guint64 index = from;

  while (index < state->expected->len
         && (get_expected (state, index)->time == FNL_TIME_NONE
             || get_expected (state, index)->time >= time))
    index++;

  g_assert_cmpuint (fnl_paged_array_find_earlier (&state->array, from, 0, 1, time), ==, index);
}

static void
test_random_changes (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_auto (State) state = state_make ();
  State copies[80];

  for (guint i = 0; i < G_N_ELEMENTS (copies); i++)
    {
      for (guint j = 0; j < 8; j++)
        {
          change_at_random (&state, rand);
          assert_finds_earlier (&state, rand);
        }
      copies[i] = (State){ .expected = g_array_copy (state.expected), .first = state.first };
      fnl_paged_array_init_copy (&copies[i].array, &state.array);
    }

  for (guint i = 0; i < G_N_ELEMENTS (copies); i++)
    {
      assert_state (&copies[i]);
      state_clear (&copies[i]);
    }
}

FNL_DEFINE_ASCENDING (compare_times, Element, time)

static void
assert_searches (const State *state, GRand *rand)
{
  for (guint i = 0; i < 500 && state->array.end > 0; i++)
    {
      gint64 near = g_rand_int_range (rand, 0, (int) state->array.end);
      FnlTime time = get_expected (state, near)->time + g_rand_int_range (rand, -1, 2);
      gint64 back = g_rand_int_range (rand, 0, 20), off = g_rand_int_range (rand, -12, 12);
      guint64 from = MAX (near - back, 0), expected = from;

      while (expected < state->array.end && get_expected (state, expected)->time < time)
        expected++;
      g_assert_cmpuint (fnl_paged_array_search_near (&state->array, from, near + off, time), ==,
                        expected);
    }
}

static void
test_sort_is_stable (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);
  g_auto (State) state = state_make ();

  for (guint round = 0; round < 24; round++)
    {
      int disorder = 1 << round % 14;
      g_auto (State) copy = { .expected = g_array_copy (state.expected) };
      guint64 first_moved;

      fnl_paged_array_init_copy (&copy.array, &state.array);
      for (int n = g_rand_int_range (rand, 0, 900); n > 0; n--)
        append (&state,
                (Element){ state.expected->len / 3 - (FnlTime) g_rand_int_range (rand, 0, disorder),
                           .serial = (gint32) state.expected->len });

      first_moved = fnl_paged_array_sort (&state.array);
      g_array_sort (state.expected, compare_times);
      assert_state (&state);
      assert_searches (&state, rand);
      assert_state (&copy);
      g_assert_cmpuint (first_moved, <=, copy.array.end);
      for (guint64 i = 0; i < first_moved; i++)
        g_assert_cmpint (get_expected (&state, i)->serial, ==, get_expected (&copy, i)->serial);
    }
}

static double
get_bytes_per_element (const FnlPagedArray *array)
{
  return (double) fnl_paged_array_get_memory_size (array) / (double) fnl_paged_array_length (array);
}

/* Far from each other as they are, a value for "none" and the others take no more bits together. */
static void
test_none_costs_nothing (void)
{
  g_auto (State) state = state_make ();

  for (guint i = 0; i < 16 * FNL_PAGE_LENGTH; i++)
    append (&state, (Element){ i % 3 != 0 ? FNL_SECOND + i : FNL_TIME_NONE,
                               i % 5 != 0 ? 100000 + i % 7 : G_MAXUINT32, texts + 300 * (i % 2),
                               G_MAXINT64 });
  fnl_paged_array_pack (&state.array);

  assert_state (&state);
  g_assert_cmpfloat (get_bytes_per_element (&state.array), <, 2.6);
}

/* Like tasks, each element is changed some thousands of elements after it was added. */
static void
test_edited_pages_are_packed_again (void)
{
  g_auto (State) state = state_make ();

  for (guint i = 0; i < 200000; i++)
    {
      append (&state, (Element){ i });
      for (guint lag = 1000; lag <= MIN (i, 7000); lag += 1000)
        ((Element *) fnl_paged_array_edit (&state.array, i - lag))->small =
            get_expected (&state, i - lag)->small = lag + i % 2;
    }

  assert_state (&state);
  g_assert_cmpfloat (get_bytes_per_element (&state.array), <, sizeof (Element) / 4.0);
}

void
add_packed_array_tests (void)
{
  g_test_add_func ("/packed-array/random-changes", test_random_changes);
  g_test_add_func ("/packed-array/stable-sort", test_sort_is_stable);
  g_test_add_func ("/packed-array/none-costs-nothing", test_none_costs_nothing);
  g_test_add_func ("/packed-array/edited-pages", test_edited_pages_are_packed_again);
}
