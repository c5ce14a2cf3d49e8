#include "config.h"

#include <xxhash.h>

#include "budgets/fnl-budget-check.h"
#include "fnl-decoder.h"
#include "fnl-formats.h"
#include "fnl-fuzz.h"
#include "fnl-intake.h"
#include "fnl-test-scene.h"
#include "fnl-test-session.h"
#include "protocols/tracy/fnl-protocol-tracy.h"
#include "tracy/stream/fnl-tracy-items.h"

/* Using a session costs far more than reading it. */
#define INPUTS_PER_USE 16

typedef gboolean (
    *FeedFunc) (gpointer sink, const guint8 *data, gsize size, guint32 choice, GError **error);

/* Every choice follows from the input, so that a finding repeats. */
static guint32
choose (const FnlFuzzInput *input, guint32 question)
{
  return XXH32 (input->data, input->size, question);
}

/* Each chunk has an allocation of its own, so that a read past its end is seen. */
static gboolean
feed_chunks (const FnlFuzzInput *input, FeedFunc feed, gpointer sink, GError **error)
{
  guint32 choice = choose (input, 0);

  for (gsize done = 0, size; done < input->size; done += size)
    {
      g_autofree guint8 *chunk = NULL;

      choice = XXH32 (&choice, sizeof choice, 0);
      size = MIN (1 + choice % input->size, input->size - done);
      chunk = g_memdup2 (input->data + done, size);

      if (!feed (sink, chunk, size, choice >> 24, error))
        return FALSE;
    }

  return TRUE;
}

/* Either there is a session, or a message that can be shown. */
static gboolean
check_outcome (const FnlFuzzInput *input, FnlSession *session, const GError *error)
{
  g_assert_true ((session == NULL) == (error != NULL));

  if (error != NULL)
    g_assert_true (*error->message != '\0' && g_utf8_validate (error->message, -1, NULL));
  else if (input->is_thorough || choose (input, 1) % INPUTS_PER_USE == 0)
    fnl_fuzz_use_session (session, input->scratch);

  return session != NULL;
}

static gboolean
feed_decoder (gpointer decoder, const guint8 *data, gsize size, guint32 choice, GError **error)
{
  if (choice % 4 == 0)
    fnl_session_unref (fnl_decoder_snapshot (decoder));

  return fnl_decoder_feed (decoder, data, size, error);
}

static gboolean
feed_inflater (gpointer inflater, const guint8 *data, gsize size, guint32 choice, GError **error)
{
  return fnl_inflater_feed (inflater, data, size, error);
}

static gboolean
decode (const FnlFuzzInput *input)
{
  g_autoptr (FnlDecoder) decoder = fnl_decoder_new (NULL);
  g_autoptr (FnlInflater) inflater = fnl_test_inflater_new (input->data, input->size, decoder);
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (GError) error = NULL;

  if (inflater != NULL ? feed_chunks (input, feed_inflater, inflater, &error)
                       : feed_chunks (input, feed_decoder, decoder, &error))
    {
      g_autofree char *damage = inflater != NULL ? fnl_inflater_dup_damage (inflater) : NULL;

      session = fnl_decoder_finish_inflated (decoder, damage, &error);
    }

  return check_outcome (input, session, error);
}

/* What turns into another format is left to that one's target. */
static gboolean
run_format (const FnlFuzzInput *input)
{
  const FnlFormat *format;

  return fnl_formats_sniff (input->data, input->size, TRUE, &format) == FNL_SNIFF_YES
         && g_str_equal (format->id, input->target) && decode (input);
}

static gboolean
run_front (const FnlFuzzInput *input)
{
  const FnlFormat *format;

  return fnl_formats_sniff (input->data, input->size, TRUE, &format) == FNL_SNIFF_NO
         && decode (input);
}

static gboolean
run_budgets (const FnlFuzzInput *input)
{
  static FnlSession *scene;
  g_autoptr (GError) error = NULL;
  g_autoptr (FnlBudgets) budgets =
      fnl_budgets_parse ("budgets.ini", (const char *) input->data, input->size, &error);
  guint n_broken;

  g_assert_true ((budgets == NULL) == (error != NULL));

  if (scene == NULL)
    scene = fnl_test_scene_new ();
  if (budgets != NULL)
    fnl_fuzz_use_table (fnl_check_table_new (budgets, scene, scene, &n_broken, NULL));

  return budgets != NULL;
}

/* Now and then it does what a flight recorder does between two reads. */
static gboolean
feed_intake (gpointer intake, const guint8 *data, gsize size, guint32 choice, GError **error)
{
  g_autoptr (FnlSession) session = NULL;

  if (!fnl_intake_feed (intake, data, size, error))
    return FALSE;
  if (!fnl_intake_get_connection (intake)->has_started || choice % 2 == 0)
    return TRUE;

  session = fnl_intake_snapshot (intake);
  if (choice % 4 == 1)
    fnl_intake_trim (intake,
                     &(FnlFlightSettings){ .keep_time = FNL_MILLISECOND, .keep_size = 4096 },
                     session, session->extent.start / 2 + session->extent.end / 2);

  return TRUE;
}

static gboolean
take_in (const FnlFuzzInput *input, const FnlProtocol *protocol, const char *token)
{
  g_autoptr (FnlIntake) intake = fnl_intake_new (protocol, "Game", token);
  g_autoptr (FnlSession) session = NULL;
  g_autoptr (GError) error = NULL;

  if (feed_chunks (input, feed_intake, intake, &error))
    {
      if (!fnl_intake_get_connection (intake)->has_started)
        return FALSE;
      session = fnl_intake_finish (intake, choose (input, 2) % 2 == 0, &error);
    }

  return check_outcome (input, session, error);
}

static gboolean
run_viewer_socket (const FnlFuzzInput *input)
{
  return take_in (input, &fnl_fenceline_protocol, NULL);
}

static gboolean
run_unreal_socket (const FnlFuzzInput *input)
{
  return take_in (input, &fnl_unreal_protocol, NULL);
}

/* The first byte stands for the handshake, and is the protocol's number. */
static gboolean
run_tracy_socket (const FnlFuzzInput *input)
{
  FnlFuzzInput rest = *input;
  char number[4];

  if (input->size == 0 || fnl_tracy_find_protocol (input->data[0]) == NULL)
    return FALSE;

  g_snprintf (number, sizeof number, "%u", input->data[0]);
  rest.data++;
  rest.size--;
  return take_in (&rest, &fnl_tracy_protocol, number);
}

static const struct
{
  const char *name;
  gboolean (*run) (const FnlFuzzInput *input);
} other_targets[] = {
  { "front", run_front },
  { "budgets", run_budgets },
  { "game-socket", fnl_fuzz_game_socket },
  { "viewer-socket", run_viewer_socket },
  { "unreal-socket", run_unreal_socket },
  { "tracy-socket", run_tracy_socket },
  { "unwinder", fnl_fuzz_unwinder },
};

const char **
fnl_fuzz_list_targets (void)
{
  GPtrArray *names = g_ptr_array_new_null_terminated (0, NULL, TRUE);

  for (const FnlFormat *const *format = fnl_formats_get_all (); *format != NULL; format++)
    g_ptr_array_add (names, (gpointer) (*format)->id);
  for (gsize i = 0; i < G_N_ELEMENTS (other_targets); i++)
    g_ptr_array_add (names, (gpointer) other_targets[i].name);

  return (const char **) g_ptr_array_free (names, FALSE);
}

gboolean
fnl_fuzz_run (const FnlFuzzInput *input)
{
  for (gsize i = 0; i < G_N_ELEMENTS (other_targets); i++)
    if (g_str_equal (input->target, other_targets[i].name))
      return other_targets[i].run (input);

  return run_format (input);
}
