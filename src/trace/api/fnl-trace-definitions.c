#include "fnl-trace-definitions.h"

#include "fnl-trace-thread.h"
#include "fnl-wire-codec.h"
#include "system/fnl-trace-heap.h"
#include "system/fnl-trace-mutex.h"

#define N_BUCKETS 4096

/* A definition never changes once it is in the list, so the sender can write it without holding the
 * lock. */
typedef struct Definition
{
  struct Definition *next_in_bucket;
  struct Definition *older;
  struct Definition *newer;
  uint32_t n_refs;
  bool sent;
  bool forgotten;
  FnlWireRecord record;
  const char *strings[FNL_WIRE_MAX_STRINGS];
  uint64_t numbers[]; /* followed by the text of the strings */
} Definition;

/* The lock guards the variables of this file, and the definitions' reference counts. */
static FnlTraceMutex lock;
static FnlTraceHeap heap;
static Definition *buckets[N_BUCKETS];
static Definition *newest;
static uint32_t last_id;
static bool has_unsent;
static bool has_game_site;

void
fnl_trace_definitions_lock (void)
{
  fnl_trace_mutex_acquire (&lock);
}

void
fnl_trace_definitions_unlock (void)
{
  fnl_trace_mutex_release (&lock);
}

static size_t
measure (const FnlWireRecord *record)
{
  size_t size = sizeof (Definition) + record->n_numbers * sizeof (uint64_t);

  for (uint32_t i = 0; i < record->n_strings; i++)
    size += fnl_wire_string_length (record->strings[i], FNL_TRACE_MAX_STRING) + 1;
  return size;
}

static Definition *
definition_new (const FnlWireRecord *record, size_t size)
{
  Definition *self = fnl_trace_heap_alloc (&heap, size);
  char *text;

  if (self == NULL)
    return NULL;

  self->n_refs = 1;
  self->record = (FnlWireRecord){ record->type, record->n_numbers, record->n_strings, self->numbers,
                                  self->strings };
  for (uint32_t i = 0; i < record->n_numbers; i++)
    self->numbers[i] = record->numbers[i];

  text = (char *) &self->numbers[record->n_numbers];
  for (uint32_t i = 0; i < record->n_strings; i++)
    {
      size_t length = fnl_wire_string_length (record->strings[i], FNL_TRACE_MAX_STRING);

      self->strings[i] = memcpy (text, length ? record->strings[i] : "", length);
      text += length + 1;
    }
  return self;
}

static void
definition_unref (Definition *self)
{
  if (--self->n_refs == 0)
    fnl_trace_heap_free (&heap, self);
}

static bool
has_same_key (FnlTraceKey key, const FnlWireRecord *a, const FnlWireRecord *b)
{
  if (a->type != b->type)
    return false;
  if (key == FNL_TRACE_KEY_NUMBER)
    return a->numbers[0] == b->numbers[0];
  if (key == FNL_TRACE_KEY_STRING)
    return strcmp (a->strings[0], b->strings[0]) == 0;
  if (key == FNL_TRACE_KEY_NONE)
    return true;

  if (a->n_numbers != b->n_numbers || a->n_strings != b->n_strings)
    return false;
  for (uint32_t i = 0; i < a->n_strings; i++)
    if (strcmp (a->strings[i], b->strings[i]) != 0)
      return false;
  return memcmp (a->numbers + 1, b->numbers + 1, (a->n_numbers - 1) * sizeof (uint64_t)) == 0;
}

/* Returns the link to the definition with the key of @record, or the NULL link at the bucket's
 * end. */
static Definition **
find (FnlTraceKey key, const FnlWireRecord *record)
{
  uint32_t hash = record->type;
  Definition **link;

  if (key == FNL_TRACE_KEY_NUMBER)
    hash += fnl_wire_checksum ((const uint8_t *) record->numbers, sizeof (uint64_t));
  else if (key != FNL_TRACE_KEY_NONE)
    hash += fnl_wire_checksum ((const uint8_t *) record->strings[0], strlen (record->strings[0]));

  link = &buckets[hash % N_BUCKETS];
  while (*link != NULL && !has_same_key (key, &(*link)->record, record))
    link = &(*link)->next_in_bucket;
  return link;
}

static void
unlist (Definition *self)
{
  *(self->newer ? &self->newer->older : &newest) = self->older;
  if (self->older != NULL)
    self->older->newer = self->newer;
  definition_unref (self);
}

static void
replace (Definition **link, Definition *self)
{
  Definition *old = *link;

  if (old != NULL)
    {
      if (self->record.type == FNL_WIRE_PROBLEM)
        self->numbers[FNL_WIRE_INDEX (problem, count)] +=
            FNL_WIRE_GET (&old->record, problem, count);
      self->next_in_bucket = old->next_in_bucket;
      unlist (old);
    }

  *link = self;
  self->older = newest;
  if (newest != NULL)
    newest->newer = self;
  /* Publish the definition last, so that the list stays valid if this thread is killed midway. */
  __atomic_store_n (&newest, self, __ATOMIC_RELEASE);
  __atomic_store_n (&has_unsent, true, __ATOMIC_RELAXED);
}

uint32_t
fnl_trace_definitions_add (FnlTraceKey key, const FnlWireRecord *record)
{
  /* Read the record before the lock blocks signals, so that a bad pointer from the game crashes
   * where its handlers can run. */
  size_t size = measure (record);
  Definition *self;
  uint32_t id = 0;

  if (record->type == FNL_WIRE_SITE
      && !(FNL_WIRE_GET (record, site, flags) & FNL_TRACE_SCOPE_OF_LAYER))
    __atomic_store_n (&has_game_site, true, __ATOMIC_RELAXED);

  fnl_trace_definitions_lock ();
  if ((self = definition_new (record, size)))
    {
      Definition **link = find (key, &self->record);

      if (key == FNL_TRACE_KEY_CONTENT)
        self->numbers[0] = id = *link ? (uint32_t) (*link)->numbers[0] : ++last_id;

      if (key == FNL_TRACE_KEY_CONTENT && *link != NULL)
        definition_unref (self);
      else
        replace (link, self);
    }
  fnl_trace_definitions_unlock ();
  return id;
}

void
fnl_trace_definitions_add_loss (const char *code, const char *message, uint64_t count)
{
  fnl_trace_definitions_add (
      FNL_TRACE_KEY_STRING,
      FNL_WIRE_RECORD (FNL_WIRE_PROBLEM,
                       FNL_WIRE_FIELDS_UP_TO (problem, is_loss, .count = count, .is_loss = true),
                       FNL_WIRE_STRINGS (code, message)));
}

bool
fnl_trace_definitions_has_game_site (void)
{
  return __atomic_load_n (&has_game_site, __ATOMIC_RELAXED);
}

void
fnl_trace_definitions_forget (FnlTraceKey key, const FnlWireRecord *record)
{
  Definition **link;
  Definition *self;

  fnl_trace_definitions_lock ();
  link = find (key, record);
  if ((self = *link))
    {
      *link = self->next_in_bucket;
      self->forgotten = true;
      if (self->sent || !fnl_trace_is_on (FNL_TRACE_KIND_ANY))
        unlist (self);
    }
  fnl_trace_definitions_unlock ();
}

/* Returns a NULL-terminated array of references to the definitions, oldest first. With @only_new,
 * it leaves out those that were sent before. */
static Definition **
collect (bool only_new)
{
  Definition **list;
  Definition *older;
  size_t n = 0;

  for (Definition *at = newest; at && !(only_new && at->sent); at = at->older)
    n++;
  if ((list = fnl_trace_heap_alloc (&heap, (n + 1) * sizeof *list)) == NULL)
    return NULL;

  for (Definition *at = newest; n > 0; at = older)
    {
      older = at->older;
      list[--n] = at;
      at->n_refs++;
      at->sent |= only_new;
      if (only_new && at->forgotten)
        unlist (at);
    }

  if (only_new)
    __atomic_store_n (&has_unsent, false, __ATOMIC_RELAXED);
  return list;
}

static void
write_definitions (FnlWireOutput *output, bool only_new)
{
  FnlWireRecords records;
  Definition **list;

  fnl_trace_definitions_lock ();
  list = collect (only_new);
  fnl_trace_definitions_unlock ();

  fnl_wire_records_init (&records, output, FNL_WIRE_BLOCK_DEFINITIONS, 0);
  for (Definition **at = list; at && *at; at++)
    fnl_wire_records_add (&records, 0, &(*at)->record);
  fnl_wire_records_flush (&records);

  fnl_trace_definitions_lock ();
  for (Definition **at = list; at && *at; at++)
    definition_unref (*at);
  fnl_trace_heap_free (&heap, list);
  fnl_trace_definitions_unlock ();
}

void
fnl_trace_definitions_write_new (FnlWireOutput *output)
{
  if (__atomic_load_n (&has_unsent, __ATOMIC_RELAXED))
    write_definitions (output, true);
}

void
fnl_trace_definitions_write_all (FnlWireOutput *output)
{
  write_definitions (output, false);
}
