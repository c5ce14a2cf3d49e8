#include "config.h"

#include "fnl-mock-tracy.h"

#include <lz4.h>

#include "fnl-test-tracy.h"
#include "tracy/fnl-tracy-bytes.h"
#include "tracy/stream/fnl-tracy-items.h"

#define HANDSHAKE_SIZE 12
#define MAX_CONTENT_SIZE 262144
#define DICTIONARY_SIZE 65536

struct _FnlMockTracy
{
  guint32 protocol;
  GByteArray *welcome;
  GPtrArray *blocks;   /* GByteArray of items */
  GHashTable *answers; /* GByteArray of items, by "query key" */
  GHashTable *asked;
  FnlMockTracyEnd end;
  guint n_rounds;

  GSocket *listener;
  char *address;
  GCancellable *stopping;
  GThread *thread;
  LZ4_stream_t lz4;
  char dictionary[DICTIONARY_SIZE];

  int n_handshakes; /* atomic */
  int is_released;  /* atomic */
};

static char *
dup_key (guint query, guint64 key)
{
  return g_strdup_printf ("%u %" G_GUINT64_FORMAT, query, key);
}

FnlMockTracy *
fnl_mock_tracy_new (guint32 protocol)
{
  FnlMockTracy *self = g_new0 (FnlMockTracy, 1);
  guint n_padding = 60 + 1024;

  self->protocol = protocol;
  self->welcome = g_byte_array_new ();
  self->blocks = g_ptr_array_new_with_free_func ((GDestroyNotify) g_byte_array_unref);
  self->answers =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_byte_array_unref);
  self->asked = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->stopping = g_cancellable_new ();
  LZ4_initStream (&self->lz4, sizeof self->lz4);

  fnl_test_tracy_append (self->welcome, protocol < 75 ? "1.0 0 0 0" : "1.0 0 0");
  fnl_test_tracy_append (self->welcome, "1 0 0 77 1000 0:1 2:1 0 0 'game':0");
  while (n_padding-- > 0)
    fnl_test_tracy_put (self->welcome, 0, 1);

  return self;
}

void
fnl_mock_tracy_free (FnlMockTracy *self)
{
  g_cancellable_cancel (self->stopping);
  g_clear_pointer (&self->thread, g_thread_join);
  g_clear_object (&self->listener);
  g_object_unref (self->stopping);
  g_byte_array_unref (self->welcome);
  g_ptr_array_unref (self->blocks);
  g_hash_table_unref (self->answers);
  g_hash_table_unref (self->asked);
  g_free (self->address);
  g_free (self);
}

static GByteArray *
new_items (const char *script)
{
  GByteArray *items = g_byte_array_new ();

  fnl_test_tracy_append (items, script);
  return items;
}

void
fnl_mock_tracy_add (FnlMockTracy *self, const char *script)
{
  g_ptr_array_add (self->blocks, new_items (script));
}

void
fnl_mock_tracy_add_bytes (FnlMockTracy *self, const GByteArray *items)
{
  g_ptr_array_add (self->blocks,
                   g_byte_array_append (g_byte_array_new (), items->data, items->len));
}

void
fnl_mock_tracy_set_answer (FnlMockTracy *self, guint8 query, guint64 key, const char *script)
{
  g_hash_table_insert (self->answers, dup_key (query, key), new_items (script));
}

/* Sorts the items of a recording into events and answers. */
typedef struct
{
  FnlMockTracy *mock;
  FnlTracyItemTable table;
  const guint8 *next_query; /* the recorded queries tell which location an answer is for */
  const guint8 *queries_end;
  GByteArray *texts;  /* prefixes, which belong to whatever uses them */
  GByteArray *answer; /* of the last address */

} Sorter;

static guint8
find_number (guint32 protocol, FnlTracyItemKind kind, guint8 variant)
{
  FnlTracyItemTable table;
  guint number = 0;

  fnl_tracy_item_table_init (&table, protocol);
  while (table.types[number].kind != kind || table.types[number].variant != variant)
    number++;

  return number;
}

static GByteArray *
ensure_answer (Sorter *sorter, FnlTracyQuery query, guint64 key)
{
  GByteArray *answer = g_byte_array_new ();

  g_hash_table_insert (sorter->mock->answers,
                       dup_key (fnl_tracy_query_get_number (query, sorter->mock->protocol), key),
                       answer);
  return answer;
}

/* Not every recording has asked for all that its game pointed to. Such a key gets an empty answer,
 * which a recorded one replaces. */
static void
provide_for (Sorter *sorter, FnlTracyQuery query, guint64 key)
{
  guint32 protocol = sorter->mock->protocol;
  g_autofree char *name = dup_key (fnl_tracy_query_get_number (query, protocol), key);
  g_autofree char *script =
      query == FNL_TRACY_QUERY_LOCATION
          ? g_strdup_printf ("%u:1 0 0 0 0:7", find_number (protocol, FNL_TRACY_SOURCE_LOCATION, 0))
          : g_strdup_printf ("%u:1 %" G_GUINT64_FORMAT " '':2",
                             find_number (protocol, FNL_TRACY_NAME, query), key);

  if (!g_hash_table_contains (sorter->mock->answers, name))
    fnl_test_tracy_append (ensure_answer (sorter, query, key), script);
}

static guint64
take_location_key (Sorter *sorter)
{
  while (*sorter->next_query != 3)
    sorter->next_query += FNL_TRACY_QUERY_SIZE;
  sorter->next_query += FNL_TRACY_QUERY_SIZE;
  g_assert_true (sorter->next_query <= sorter->queries_end);

  return fnl_read_le (sorter->next_query - FNL_TRACY_QUERY_SIZE + 1, 8);
}

/* Where @item goes, or NULL if it answers a query that Fenceline never sends. */
static GByteArray *
choose_place (Sorter *sorter, const FnlTracyItem *item, GByteArray *events)
{
  switch (item->type->kind)
    {
    case FNL_TRACY_TEXT:
    case FNL_TRACY_SECOND_TEXT:
      return sorter->texts;

    case FNL_TRACY_NAME:
      return ensure_answer (sorter, item->type->variant, item->fields[0]);

    case FNL_TRACY_SOURCE_LOCATION:
      for (guint i = 0; i < 3; i++)
        provide_for (sorter, FNL_TRACY_QUERY_STRING, item->fields[i]);
      return ensure_answer (sorter, FNL_TRACY_QUERY_LOCATION, take_location_key (sorter));

    case FNL_TRACY_ADDRESS:
      return sorter->answer = ensure_answer (sorter, FNL_TRACY_QUERY_ADDRESS, item->fields[0]);

    case FNL_TRACY_FUNCTION:
      return sorter->answer;

    case FNL_TRACY_LOCK_ANNOUNCE:
      provide_for (sorter, FNL_TRACY_QUERY_LOCATION, item->fields[1]);
      return events;

    case FNL_TRACY_PROCESS_NAME:
    case FNL_TRACY_NO_ANSWER:
    case FNL_TRACY_OTHER_ANSWER:
      return NULL;

    default:
      return events;
    }
}

static void
sort_block (Sorter *sorter, const guint8 *data, const guint8 *end)
{
  GByteArray *events = g_byte_array_new ();

  for (gsize size; data < end; data += size)
    {
      FnlTracyItem item;
      GByteArray *place;

      size = fnl_tracy_item_parse (&sorter->table, data, end - data, &item);
      g_assert_cmpuint (size, >, 0);
      place = choose_place (sorter, &item, events);

      if (place != NULL && place != sorter->texts)
        g_byte_array_append (place, sorter->texts->data, sorter->texts->len);
      if (place != sorter->texts)
        g_byte_array_set_size (sorter->texts, 0);
      if (place != NULL)
        g_byte_array_append (place, data, size);
    }

  g_ptr_array_add (sorter->mock->blocks, events);
}

static GBytes *
load_side (const char *name, const char *side)
{
  g_autofree char *relative = g_strdup_printf ("tracy/live/%s.%s.bin", name, side);
  g_autofree char *path = fnl_test_dup_sample_path (relative);
  g_autoptr (GFile) file = path != NULL ? g_file_new_for_path (path) : NULL;

  return file != NULL ? g_file_load_bytes (file, NULL, NULL, NULL) : NULL;
}

FnlMockTracy *
fnl_mock_tracy_new_for_sample (const char *name, guint32 protocol)
{
  g_autoptr (GBytes) client = load_side (name, "client");
  g_autoptr (GBytes) server = client != NULL ? load_side (name, "server") : NULL;
  g_autoptr (GByteArray) content = g_byte_array_new ();
  g_autoptr (GByteArray) texts = g_byte_array_new ();
  const guint8 *data, *end;
  Sorter sorter = { .texts = texts };
  gsize welcome_size;

  if (server == NULL)
    return NULL;

  sorter.mock = fnl_mock_tracy_new (protocol);
  sorter.next_query = (const guint8 *) g_bytes_get_data (server, NULL) + HANDSHAKE_SIZE;
  sorter.queries_end = sorter.next_query - HANDSHAKE_SIZE + g_bytes_get_size (server);
  fnl_tracy_item_table_init (&sorter.table, protocol);

  /* The flag for on-demand is 1,106 bytes before the welcome's end, and adds 16 to it. */
  data = (const guint8 *) g_bytes_get_data (client, NULL) + 1;
  end = data - 1 + g_bytes_get_size (client);
  welcome_size = sorter.mock->welcome->len;
  welcome_size += (data[welcome_size - 1106] & 1) != 0 ? 16 : 0;
  g_byte_array_append (g_byte_array_set_size (sorter.mock->welcome, 0), data, welcome_size);

  for (data += welcome_size; data < end;)
    {
      int size = (int) fnl_tracy_take (&data, 4);
      guint before = content->len;
      char *block =
          (char *) g_byte_array_set_size (content, before + MAX_CONTENT_SIZE)->data + before;
      int length = LZ4_decompress_safe_usingDict ((const char *) data, block, size,
                                                  MAX_CONTENT_SIZE, block - before, (int) before);

      g_assert_cmpint (length, >=, 0);
      g_byte_array_set_size (content, before + length);
      sort_block (&sorter, content->data + before, content->data + content->len);
      data += size;
    }

  return sorter.mock;
}

/* Each returns FALSE once the viewer has gone. */

static gboolean
send_all (FnlMockTracy *self, GSocket *socket, gconstpointer data, gsize size)
{
  for (gssize done = 0, n_sent; (gsize) done < size; done += n_sent)
    if ((n_sent =
             g_socket_send (socket, (const char *) data + done, size - done, self->stopping, NULL))
        <= 0)
      return FALSE;

  return TRUE;
}

static gboolean
receive_all (FnlMockTracy *self, GSocket *socket, guint8 *data, gsize size)
{
  for (gssize done = 0, n_got; (gsize) done < size; done += n_got)
    if ((n_got = g_socket_receive (socket, (char *) data + done, size - done, self->stopping, NULL))
        <= 0)
      return FALSE;

  return TRUE;
}

static gboolean
send_block (FnlMockTracy *self, GSocket *socket, const GByteArray *items)
{
  g_autofree char *block = g_malloc (4 + LZ4_COMPRESSBOUND (items->len));
  guint32 size;

  if (items->len == 0)
    return TRUE;

  size = LZ4_compress_fast_continue (&self->lz4, (const char *) items->data, block + 4,
                                     (int) items->len, LZ4_COMPRESSBOUND (items->len), 1);
  LZ4_saveDict (&self->lz4, self->dictionary, DICTIONARY_SIZE);
  memcpy (block, &(guint32){ GUINT32_TO_LE (size) }, 4);

  return send_all (self, socket, block, 4 + size);
}

/* A game can look up any thread and any address of code. Every other key is a pointer that it
 * reads, so one that the test did not provide for is a crash. */
static GByteArray *
make_up_answer (FnlMockTracy *self, guint8 number, guint64 key)
{
  g_autofree char *script = NULL;
  FnlTracyQuery query = 0;

  while (query < FNL_TRACY_N_QUERIES
         && fnl_tracy_query_get_number (query, self->protocol) != number)
    query++;

  if (query == FNL_TRACY_QUERY_ADDRESS)
    script = g_strdup_printf ("%u:1", find_number (self->protocol, FNL_TRACY_NO_ANSWER, 0));
  else if (query == FNL_TRACY_QUERY_THREAD || query == FNL_TRACY_QUERY_FOREIGN_THREAD)
    script = g_strdup_printf ("%u:1 %u '%u':2", find_number (self->protocol, FNL_TRACY_NAME, query),
                              (guint) key, (guint) key);
  else
    g_error ("Query %u for %" G_GINT64_MODIFIER "x would crash the game", number, key);

  return new_items (script);
}

static gboolean
answer_query (FnlMockTracy *self, GSocket *socket)
{
  g_autoptr (GByteArray) answer = NULL;
  guint8 query[FNL_TRACY_QUERY_SIZE];
  guint64 key;
  char *name;

  if (!receive_all (self, socket, query, sizeof query) || query[0] == 0)
    return FALSE;

  key = fnl_read_le (query + 1, 8);
  name = dup_key (query[0], key);
  g_assert_cmpuint (key, !=, 0);
  g_assert_true (g_hash_table_add (self->asked, name));

  answer = g_hash_table_lookup (self->answers, name);
  answer = answer != NULL ? g_byte_array_ref (answer) : make_up_answer (self, query[0], key);
  return send_block (self, socket, answer);
}

/* Like the real client, it reads queries only between its writes. */
static void
play (FnlMockTracy *self, GSocket *socket)
{
  gboolean is_on = send_all (self, socket, self->welcome->data, self->welcome->len);
  char ignored[256];

  for (guint i = 0, round = 1; is_on && i < self->blocks->len; i++)
    {
      if (i == self->blocks->len - 1 && round++ < self->n_rounds)
        i = 1;

      is_on = send_block (self, socket, self->blocks->pdata[i]);
      while (is_on && self->end == FNL_MOCK_TRACY_WAITS
             && g_socket_condition_check (socket, G_IO_IN) != 0)
        is_on = answer_query (self, socket);
    }

  /* Closing with queries unread would reset the connection, and might lose what was sent. */
  if (self->end == FNL_MOCK_TRACY_IS_KILLED)
    for (g_socket_shutdown (socket, FALSE, TRUE, NULL); is_on;)
      is_on = g_socket_receive (socket, ignored, sizeof ignored, self->stopping, NULL) > 0;

  while (is_on)
    is_on = answer_query (self, socket);
  g_atomic_int_set (&self->is_released, TRUE);
}

static gpointer
serve (gpointer data)
{
  FnlMockTracy *self = data;

  for (GSocket *socket; (socket = g_socket_accept (self->listener, self->stopping, NULL)) != NULL;
       g_object_unref (socket))
    {
      guint8 greeting[HANDSHAKE_SIZE];
      guint8 answer;

      if (!receive_all (self, socket, greeting, sizeof greeting)
          || memcmp (greeting, "TracyPrf", 8) != 0)
        continue;

      answer = fnl_mock_tracy_is_released (self)                 ? 3
               : fnl_read_le (greeting + 8, 4) == self->protocol ? 1
                                                                 : 2;
      g_atomic_int_inc (&self->n_handshakes);
      if (send_all (self, socket, &answer, 1) && answer == 1)
        play (self, socket);
    }

  return NULL;
}

const char *
fnl_mock_tracy_start (FnlMockTracy *self, FnlMockTracyEnd end, guint n_rounds)
{
  g_autoptr (GSocketAddress) any_port = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) bound = NULL;

  self->listener = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_assert_true (g_socket_bind (self->listener, any_port, FALSE, NULL));
  g_assert_true (g_socket_listen (self->listener, NULL));
  bound = g_socket_get_local_address (self->listener, NULL);

  self->end = end;
  self->n_rounds = n_rounds;
  self->address = g_socket_connectable_to_string (G_SOCKET_CONNECTABLE (bound));
  self->thread = g_thread_new ("mock-tracy", serve, self);
  return self->address;
}

guint
fnl_mock_tracy_count_handshakes (FnlMockTracy *self)
{
  return g_atomic_int_get (&self->n_handshakes);
}

gboolean
fnl_mock_tracy_is_released (FnlMockTracy *self)
{
  return g_atomic_int_get (&self->is_released);
}
