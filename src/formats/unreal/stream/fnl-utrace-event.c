#include "config.h"

#include "fnl-utrace-event-private.h"

#define DECLARATION_HEADER_SIZE 6
#define FAMILY_REGULAR 0
#define FAMILY_DEFINITION_ID 2

#define CODE_SIZE_MASK 0x03
#define CODE_STRING 0x08
#define CODE_SIGNED 0x10
#define CODE_FLOAT 0x40
#define CODE_ARRAY 0x80

static guint
get_element_size (guint8 code)
{
  return 1u << (code & CODE_SIZE_MASK);
}

/* Reads a field's offset, size and type from its @descriptor, and returns the length of its name.
 */
static guint
parse_descriptor (const guint8 *descriptor, guint protocol, FnlUtraceField *field)
{
  guint family = protocol < 6 ? FAMILY_REGULAR : descriptor[0];
  const guint8 *rest = protocol < 6 ? descriptor : descriptor + 2;

  field->offset = fnl_read_le (rest, 2);
  field->code = family == FAMILY_DEFINITION_ID ? rest[5] : rest[4];
  field->size =
      family == FAMILY_REGULAR ? fnl_read_le (rest + 2, 2) : get_element_size (field->code);

  return family == FAMILY_DEFINITION_ID ? 0 : rest[5];
}

FnlUtraceType *
fnl_utrace_type_new (FnlUtraceBytes declaration, guint protocol)
{
  gsize descriptor_size = protocol < 6 ? 6 : 8;
  g_autoptr (FnlUtraceType) type = NULL;
  FnlUtraceBytes header, descriptors, logger, name;

  if (!fnl_utrace_take (&declaration, DECLARATION_HEADER_SIZE, &header)
      || !fnl_utrace_take (&declaration, header.at[2] * descriptor_size, &descriptors)
      || !fnl_utrace_take (&declaration, header.at[4], &logger)
      || !fnl_utrace_take (&declaration, header.at[5], &name))
    return NULL;

  type = g_malloc0 (sizeof *type + header.at[2] * sizeof (FnlUtraceField));
  type->uid = fnl_read_le (header.at, 2);
  type->n_fields = header.at[2];
  type->flags = header.at[3];
  type->name = g_strdup_printf ("%.*s.%.*s", header.at[4], logger.at, header.at[5], name.at);

  for (guint i = 0; i < type->n_fields; i++)
    {
      FnlUtraceField *field = &type->fields[i];
      guint length = parse_descriptor (descriptors.at + i * descriptor_size, protocol, field);

      if (!fnl_utrace_take (&declaration, length, &name))
        return NULL;

      field->name = g_strndup ((const char *) name.at, length);
      type->fixed_size += field->size;
    }

  for (guint i = 0; i < type->n_fields; i++)
    if (type->fields[i].size > 0
        && type->fields[i].offset + type->fields[i].size > type->fixed_size)
      return NULL;

  return g_steal_pointer (&type);
}

void
fnl_utrace_type_free (FnlUtraceType *type)
{
  for (guint i = 0; i < type->n_fields; i++)
    g_free (type->fields[i].name);

  g_free (type->name);
  g_free (type);
}

gboolean
fnl_utrace_take_block (FnlUtraceBytes *blocks, guint *field, FnlUtraceBytes *data)
{
  FnlUtraceBytes header;
  FnlUtraceBlock block;

  if (!fnl_utrace_take (blocks, sizeof block, &header))
    return FALSE;

  memcpy (&block, header.at, sizeof block);
  *field = block.field;

  return fnl_utrace_take (blocks, block.size, data);
}

static FnlUtraceBytes
find_block (const FnlUtraceEvent *event, guint index)
{
  FnlUtraceBytes blocks = { event->body.at + event->type->fixed_size, event->body.end };
  FnlUtraceBytes data;
  guint field;

  while (fnl_utrace_take_block (&blocks, &field, &data))
    if (field == index)
      return data;

  return (FnlUtraceBytes){ NULL, NULL };
}

static const FnlUtraceField *
find_field (const FnlUtraceEvent *event, const char *name)
{
  for (guint i = 0; i < event->type->n_fields; i++)
    if (event->type->fields[i].name[0] == name[0]
        && g_str_equal (event->type->fields[i].name, name))
      return &event->type->fields[i];

  return NULL;
}

static FnlUtraceBytes
get_data (const FnlUtraceEvent *event, const FnlUtraceField *field)
{
  return find_block (event, field != NULL ? field - event->type->fields : FNL_UTRACE_ATTACHMENT);
}

static gboolean
is_number (const FnlUtraceField *field)
{
  return field != NULL && !(field->code & CODE_ARRAY)
         && field->size >= get_element_size (field->code);
}

static guint64
get_bits (const FnlUtraceEvent *event, const FnlUtraceField *field)
{
  return is_number (field)
             ? fnl_read_le (event->body.at + field->offset, get_element_size (field->code))
             : 0;
}

static gint64
get_int (const FnlUtraceEvent *event, const FnlUtraceField *field)
{
  return is_number (field)
             ? fnl_utrace_extend_sign (get_bits (event, field), get_element_size (field->code))
             : 0;
}

static double
get_double (const FnlUtraceEvent *event, const FnlUtraceField *field)
{
  if (is_number (field) && (field->code & CODE_FLOAT))
    return fnl_utrace_float_from_bits (get_bits (event, field), get_element_size (field->code));

  return (double) get_int (event, field);
}

static char *
dup_text (const FnlUtraceEvent *event, const FnlUtraceField *field)
{
  FnlUtraceBytes data = get_data (event, field);

  return fnl_utrace_take_text (&data, MIN (get_element_size (field->code), 4));
}

gboolean
fnl_utrace_event_has (const FnlUtraceEvent *event, const char *field)
{
  return find_field (event, field) != NULL;
}

guint64
fnl_utrace_event_get_uint (const FnlUtraceEvent *event, const char *field)
{
  return get_bits (event, find_field (event, field));
}

/* The field is read as signed whatever its declaration says, because old versions of Unreal do not
 * mark fields as signed. */
gint64
fnl_utrace_event_get_int (const FnlUtraceEvent *event, const char *field)
{
  return get_int (event, find_field (event, field));
}

double
fnl_utrace_event_get_double (const FnlUtraceEvent *event, const char *field)
{
  return get_double (event, find_field (event, field));
}

char *
fnl_utrace_event_dup_text (const FnlUtraceEvent *event, const char *field)
{
  const FnlUtraceField *found = find_field (event, field);

  return found != NULL ? dup_text (event, found) : g_strdup ("");
}

GArray *
fnl_utrace_event_list_uints (const FnlUtraceEvent *event, const char *field)
{
  const FnlUtraceField *found = find_field (event, field);
  FnlUtraceBytes data = get_data (event, found);
  GArray *values = g_array_new (FALSE, FALSE, sizeof (guint64));
  guint64 value;

  while (found != NULL && fnl_utrace_take_uint (&data, get_element_size (found->code), &value))
    g_array_append_val (values, value);

  return values;
}

FnlUtraceBytes
fnl_utrace_event_get_bytes (const FnlUtraceEvent *event, const char *field)
{
  return get_data (event, find_field (event, field));
}

/* Guesses whether @text has 1 or 2 bytes a character. Most events do not say, but names begin with
 * an ASCII character, whose second byte is 0 in UTF-16. */
static guint
guess_width (const FnlUtraceEvent *event, FnlUtraceBytes text)
{
  if (fnl_utrace_event_has (event, "CharSize"))
    return fnl_utrace_event_get_uint (event, "CharSize") == 1 ? 1 : 2;

  return fnl_utrace_bytes_left (text) >= 2 && text.at[1] == 0 ? 2 : 1;
}

char *
fnl_utrace_event_dup_name (const FnlUtraceEvent *event, const char *field, guint position)
{
  FnlUtraceBytes attachment = get_data (event, NULL);
  char *text = NULL;

  if (fnl_utrace_event_has (event, field))
    return fnl_utrace_event_dup_text (event, field);

  for (guint i = 0; i == 0 || (i <= position && attachment.at < attachment.end); i++)
    {
      g_free (text);
      text = fnl_utrace_take_text (&attachment, guess_width (event, attachment));
    }

  return text;
}

void
fnl_utrace_event_add_args (const FnlUtraceEvent *event, GByteArray *args)
{
  for (guint i = 0; i < event->type->n_fields; i++)
    {
      const FnlUtraceField *field = &event->type->fields[i];

      if (field->code & CODE_STRING)
        {
          g_autofree char *text = dup_text (event, field);

          fnl_args_add_string (args, field->name, -1, text, -1);
        }
      else if (!is_number (field) || field->name[0] == '\0')
        continue;
      else if (field->code & CODE_FLOAT)
        fnl_args_add_double (args, field->name, -1, get_double (event, field));
      else if (field->code & CODE_SIGNED)
        fnl_args_add_int (args, field->name, -1, get_int (event, field));
      else
        fnl_args_add_uint (args, field->name, -1, get_bits (event, field));
    }
}

/* Converts UTF-16 or UTF-32 to UTF-8, up to the first bad character. @n_units is the number of code
 * units on entry, and the number converted on return. */
static char *
convert_wide_text (const guint8 *units, guint width, glong *n_units)
{
  char *text = NULL;

  /* A failed conversion sets @n_units to the length of the valid prefix, which the second attempt
   * converts. */
  while (text == NULL)
    text = width == 2 ? g_utf16_to_utf8 ((const gunichar2 *) units, *n_units, n_units, NULL, NULL)
                      : g_ucs4_to_utf8 ((const gunichar *) units, *n_units, n_units, NULL, NULL);

  return text;
}

char *
fnl_utrace_take_text (FnlUtraceBytes *bytes, guint width)
{
  const guint8 *start = bytes->at;
  g_autofree guint8 *aligned = NULL;
  glong length = 0;
  GString *text;
  guint64 unit;

  while (fnl_utrace_take_uint (bytes, width, &unit) && unit != 0)
    length++;

  if (width == 1 || length == 0)
    return g_strndup (length > 0 ? (const char *) start : "", length);

  /* GLib's converters need aligned characters in host byte order, so work on a copy. */
  aligned = g_memdup2 (start, length * width);
  for (glong i = 0; G_BYTE_ORDER == G_BIG_ENDIAN && i < length * width; i++)
    aligned[i] = start[i ^ (width - 1)];

  text = g_string_new (NULL);
  for (glong at = 0, n_units; at < length; at += n_units + 1)
    {
      g_autofree char *part = NULL;

      n_units = length - at;
      part = convert_wide_text (aligned + at * width, width, &n_units);
      g_string_append (text, part);
      if (at + n_units < length)
        g_string_append (text, FNL_UTRACE_BAD_CHARACTER);
    }

  return g_string_free (text, FALSE);
}
