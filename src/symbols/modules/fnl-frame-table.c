#include "config.h"

#include "fnl-frame-table.h"

#include <dwarf.h>

/* .eh_frame_hdr in the one encoding that linkers write. Its offsets count from its own start. */
typedef struct
{
  guint8 version;
  guint8 pointer_encoding;
  guint8 count_encoding;
  guint8 entry_encoding;
  gint32 frames;
  guint32 n_entries;
} IndexHeader;

typedef struct
{
  gint32 function;
  gint32 frame;
} IndexEntry;

struct _FnlFrameTable
{
  Elf *elf;
  Dwarf_CFI *cfi; /* or NULL */
  gboolean is_damaged;
  guint64 index_address;
  const IndexEntry *entries; /* by function */
  guint32 n_entries;
};

static gboolean
read_index (FnlFrameTable *self, const GElf_Phdr *segment)
{
  const Elf_Data *data =
      elf_getdata_rawchunk (self->elf, segment->p_offset, segment->p_filesz, ELF_T_BYTE);
  const IndexHeader *header;

  if (data == NULL || data->d_size < sizeof *header)
    return data != NULL;

  header = data->d_buf;
  if (header->version != 1)
    return FALSE;
  if ((header->pointer_encoding & 0x07) != DW_EH_PE_udata4
      || header->count_encoding != DW_EH_PE_udata4
      || header->entry_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
    return TRUE;
  if (header->n_entries > (data->d_size - sizeof *header) / sizeof (IndexEntry))
    return FALSE;

  self->index_address = segment->p_vaddr;
  self->entries = (const IndexEntry *) (header + 1);
  self->n_entries = header->n_entries;

  for (guint32 i = 1; i < self->n_entries; i++)
    if (self->entries[i].function < self->entries[i - 1].function)
      return FALSE;

  return TRUE;
}

static gboolean
find_index (Elf *elf, GElf_Phdr *segment)
{
  for (int i = 0; gelf_getphdr (elf, i, segment) != NULL; i++)
    if (segment->p_type == PT_GNU_EH_FRAME)
      return TRUE;

  return FALSE;
}

FnlFrameTable *
fnl_frame_table_new (const FnlElfFile *file)
{
  FnlFrameTable *self = g_new0 (FnlFrameTable, 1);
  GElf_Phdr segment;
  gboolean has_index;

  self->elf = fnl_elf_file_begin (file);
  has_index = find_index (self->elf, &segment);

  /* Without the section libdw reads the whole file, and libelf then leaks what it read before. */
  if (has_index && fnl_elf_find_section (self->elf, ".eh_frame") == NULL)
    {
      elf_end (self->elf);
      self->elf = fnl_elf_file_begin (file);
      elf_rawfile (self->elf, NULL);
    }

  self->cfi = dwarf_getcfi_elf (self->elf);
  if (has_index && segment.p_filesz > 0)
    self->is_damaged = self->cfi == NULL || !read_index (self, &segment);

  return self;
}

void
fnl_frame_table_free (FnlFrameTable *self)
{
  g_clear_pointer (&self->cfi, dwarf_cfi_end);
  elf_end (self->elf);
  g_free (self);
}

gboolean
fnl_frame_table_is_damaged (const FnlFrameTable *self)
{
  return self->is_damaged;
}

/* The last function that starts at or before @address, or 0. */
static guint64
find_start (const FnlFrameTable *self, guint64 address)
{
  gint64 offset = (gint64) (address - self->index_address);
  guint32 low = 0;

  for (guint32 high = self->n_entries; low < high;)
    {
      guint32 middle = low + (high - low) / 2;

      if (self->entries[middle].function <= offset)
        low = middle + 1;
      else
        high = middle;
    }

  return low > 0 ? self->index_address + self->entries[low - 1].function : 0;
}

static Dwarf_Frame *
dup_frame (FnlFrameTable *self, guint64 address)
{
  Dwarf_Frame *frame;

  if (self->cfi == NULL || self->is_damaged)
    return NULL;

  return dwarf_cfi_addrframe (self->cfi, address, &frame) == 0 ? frame : NULL;
}

Dwarf_Frame *
fnl_frame_table_dup_frame (FnlFrameTable *self, guint64 address, gboolean *is_damaged)
{
  Dwarf_Frame *frame = dup_frame (self, address);
  guint64 start;

  *is_damaged = self->is_damaged;

  /* libdw's error numbers are private. An entry that does not even cover its own start is damaged;
   * otherwise the address merely lies after its end. */
  if (frame == NULL && (start = find_start (self, address)) != 0)
    {
      g_autoptr (Dwarf_Frame) first = dup_frame (self, start);

      *is_damaged = first == NULL;
    }

  return frame;
}

guint64
fnl_frame_table_find_function (FnlFrameTable *self, guint64 address)
{
  g_autoptr (Dwarf_Frame) frame = dup_frame (self, address);

  return frame != NULL ? find_start (self, address) : 0;
}
