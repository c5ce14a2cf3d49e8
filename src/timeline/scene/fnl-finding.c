#include "config.h"

#include "fnl-finding.h"

#include <glib/gi18n-lib.h>

#include "explain/fnl-explain.h"
#include "fnl-basics.h"
#include "fnl-item-facts.h"
#include "fnl-text.h"
#include "fnl-waits.h"
#include "frames/fnl-frame-summary.h"
#include "state/fnl-selection.h"

#define MAX_SUSPECTS 5

/* The columns of the suspects table that a finding includes; all would be too wide for a chat. */
static const char *const suspect_keys[] = { "name", "excess_ns", "text", "track", NULL };

static void
append_line (GString *text, const char *before, const char *line, const char *after)
{
  g_string_append (text, before);
  fnl_text_append_markdown (text, line);
  g_string_append (text, after);
}

/* Appends one line of the table of suspects. @row -2 is the heading, and -1 the rule under it. */
static void
append_suspect (GString *text, const FnlTable *table, int row)
{
  for (guint column = 0; column < fnl_table_get_n_columns (table); column++)
    if (g_strv_contains (suspect_keys, fnl_table_get_column (table, column)->key))
      {
        g_autofree char *cell = row >= 0 ? fnl_table_dup_cell_text (table, row, column) : NULL;

        append_line (text, "| ",
                     cell
                         ?: row == -1 ? "---"
                                      : fnl_table_get_column (table, column)->title,
                     " ");
      }

  g_string_append (text, "|\n");
}

static void
append_verdict (GString *text, const FnlFinding *self, guint64 frame)
{
  g_autoptr (FnlExplanation) explanation =
      fnl_explanation_new (self->session, frame, FNL_RANGE_ALL, self->wait_pattern, NULL, NULL);
  g_autofree char *verdict =
      explanation != NULL ? fnl_verdict_dup_text (&explanation->verdict) : NULL;
  int n_rows;

  if (verdict == NULL)
    return;

  append_line (text, "\n", verdict, "\n");
  n_rows = (int) MIN (fnl_table_get_n_rows (explanation->suspects), MAX_SUSPECTS);
  if (n_rows == 0)
    return;

  g_string_append_c (text, '\n');
  for (int row = -2; row < n_rows; row++)
    append_suspect (text, explanation->suspects, row);
}

static void
append_item (GString *text, const FnlFinding *self)
{
  g_autoptr (FnlWordPattern) waits = fnl_wait_names_new (self->session, self->wait_pattern);
  g_autoptr (GArray) facts = fnl_item_list_facts (&self->item, self->session, waits);
  g_autofree char *title = fnl_item_dup_title (&self->item, self->session);

  append_line (text, "\n### ", title, "\n\n");
  FNL_ARRAY_FOREACH (const FnlFact, fact, facts)
    {
      append_line (text, *fact->label != '\0' ? "- " : "  - ", fact->label,
                   *fact->label != '\0' ? ": " : "");
      append_line (text, "", fact->value, "\n");
    }
}

static void
append_note (GString *text, const char *note)
{
  g_auto (GStrv) lines = g_strsplit (note, "\n", -1);

  g_string_append_c (text, '\n');
  for (char **line = lines; *line != NULL; line++)
    append_line (text, "> ", *line, "\n");
}

/* Appends the command line that opens the trace at the finding. It is an indented code block, since
 * a file name could break out of backticks. */
static void
append_command (GString *text, const FnlFinding *self, FnlRange range, const FnlFrame *frame)
{
  g_autofree char *name = fnl_text_dup_printable (self->file_name);
  g_autofree char *path = g_strconcat (*name == '-' ? "./" : "", name, NULL);
  g_autofree char *quoted = g_shell_quote (path);

  g_string_append_printf (text, "\n    fenceline %s", quoted);
  if (frame != NULL)
    g_string_append_printf (text, " --frame %" G_GINT64_FORMAT, frame->number);
  else if (!fnl_range_equal (range, FNL_RANGE_ALL)
           && range.end > MAX (range.start, self->session->origin))
    g_string_append_printf (text, " --from %" G_GINT64_FORMAT "ns --to %" G_GINT64_FORMAT "ns",
                            MAX (range.start - self->session->origin, 0),
                            range.end - self->session->origin);
  g_string_append_c (text, '\n');
}

/* The longest game frame within @range, or else the one in which @range starts, or NULL. */
static const FnlFrame *
find_frame (const FnlSession *session, FnlRange range, guint64 *index)
{
  guint64 first, end;

  fnl_session_get_whole_frames (session, FNL_FRAME_GAME, range, &first, &end);
  if (first < end)
    *index = fnl_frames_find_longest (session, range);
  else if (!fnl_session_find_frame (session, FNL_FRAME_GAME, range.start, index)
           || !fnl_range_contains (fnl_frames_get_range (session, FNL_FRAME_GAME, *index),
                                   range.start))
    return NULL;

  return fnl_paged_array_get (&session->frames[FNL_FRAME_GAME], *index);
}

char *
fnl_finding_dup_markdown (const FnlFinding *self)
{
  const FnlSession *session = self->session;
  GString *text = g_string_new (NULL);
  g_autofree char *title = fnl_range_dup_title (self->range, session);
  FnlRange place = self->range;
  gboolean is_at_item =
      fnl_range_equal (place, FNL_RANGE_ALL) && fnl_item_get_range (&self->item, session, &place);
  guint64 index;
  const FnlFrame *frame = find_frame (session, place, &index);

  append_line (text, "## ", self->file_name ?: title, "");
  append_line (text, self->file_name != NULL && !is_at_item ? ": " : "",
               self->file_name != NULL && !is_at_item ? title : "", "\n");
  if (frame != NULL)
    append_verdict (text, self, index);
  if (self->item.kind != FNL_ITEM_NONE)
    append_item (text, self);
  for (const char *const *note = self->notes; *note != NULL; note++)
    append_note (text, *note);

  if (self->picture_name != NULL)
    {
      g_autofree char *address = g_uri_escape_string (self->picture_name, NULL, FALSE);

      g_string_append_printf (text, "\n![%s](%s)\n", _ ("Timeline"), address);
    }

  if (self->file_name != NULL)
    append_command (text, self, place,
                    frame != NULL && !self->has_chosen_frames
                            && fnl_range_equal (place, (FnlRange){ frame->start, frame->end })
                        ? frame
                        : NULL);

  return g_string_free (text, FALSE);
}
