#include "config.h"

#include "fnl-frame-table.h"

#include <dwarf.h>

#include "fnl-basics.h"
#include "fnl-frame-entry.h"

/* The header of .eh_frame_hdr, in the only encoding that linkers write. */
typedef struct
{
  guint8 version;
  guint8 pointer_encoding;
  guint8 count_encoding;
  guint8 entry_encoding;
  gint32 frames; /* the offset of .eh_frame, relative to this member's address */
  guint32 n_entries;
} IndexHeader;

/* An entry of .eh_frame_hdr's search table. Offsets are relative to FnlFrameTable's `origin`. */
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
  FnlFrameSection section;
  guint64 origin;
  GArray *entries; /* IndexEntry, sorted by function address */
};

FNL_DEFINE_ASCENDING (compare_entries, IndexEntry, function)

static gboolean
find_index (Elf *elf, GElf_Phdr *segment)
{
  for (int i = 0; gelf_getphdr (elf, i, segment) != NULL; i++)
    if (segment->p_type == PT_GNU_EH_FRAME)
      return segment->p_filesz > 0;

  return FALSE;
}

/* Builds the search table for a file without .eh_frame_hdr, such as a static program. */
static gboolean
make_index (FnlFrameTable *self)
{
  FnlFrameSection *section = &self->section;
  Dwarf_CFI_Entry entry;
  Dwarf_Off next;
  int result;

  self->origin = section->address;

  for (Dwarf_Off offset = 0;
       (result = dwarf_next_cfi (section->identity, &section->data, true, offset, &next, &entry))
       == 0;
       offset = next)
    {
      FnlFrameCode code = { 0 };

      if (!dwarf_cfi_cie_p (&entry) && !fnl_frame_entry_check (section, offset, &code))
        return FALSE;
      if (code.start != 0)
        g_array_append_vals (self->entries, &(IndexEntry){ code.start - self->origin, offset }, 1);
    }

  g_array_sort (self->entries, compare_entries);

  return result > 0;
}

/* Finds .eh_frame through .eh_frame_hdr, for a file without section headers. Its size is then
 * unknown, so it is taken to reach the end of the file. */
static gboolean
find_section_by_index (FnlFrameTable *self, const GElf_Phdr *segment, const IndexHeader *header)
{
  gint64 distance = (gint64) offsetof (IndexHeader, frames) + header->frames;
  guint64 offset = segment->p_offset + distance;
  gsize size;
  char *file = elf_rawfile (self->elf, &size);

  if (file == NULL || offset >= size)
    return FALSE;

  self->section.data = (Elf_Data){ .d_buf = file + offset, .d_size = size - offset };
  self->section.address = segment->p_vaddr + distance;

  return TRUE;
}

static gboolean
read_index (FnlFrameTable *self, const GElf_Phdr *segment)
{
  const Elf_Data *data =
      elf_getdata_rawchunk (self->elf, segment->p_offset, segment->p_filesz, ELF_T_BYTE);
  IndexHeader header = { 0 };
  const IndexEntry *entries;

  if (data == NULL || data->d_size < offsetof (IndexHeader, n_entries))
    return FALSE;

  memcpy (&header, data->d_buf, MIN (sizeof header, data->d_size));
  if (header.version != 1 || header.pointer_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4)
      || (self->section.data.d_buf == NULL && !find_section_by_index (self, segment, &header)))
    return FALSE;

  /* A linker omits the search table if it cannot parse one of its inputs, so build our own. */
  if (header.count_encoding == DW_EH_PE_omit)
    return make_index (self);

  if (data->d_size < sizeof header || header.count_encoding != DW_EH_PE_udata4
      || header.entry_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4)
      || header.n_entries > (data->d_size - sizeof header) / sizeof (IndexEntry))
    return FALSE;

  self->origin = segment->p_vaddr;
  g_array_append_vals (self->entries, (const char *) data->d_buf + sizeof header, header.n_entries);
  entries = (const IndexEntry *) self->entries->data;

  for (guint32 i = 1; i < header.n_entries; i++)
    if (entries[i].function < entries[i - 1].function)
      return FALSE;

  return TRUE;
}

/* Swaps the section headers of .eh_frame and .eh_frame_hdr in memory, if needed. libdw uses
 * .eh_frame_hdr only if it comes first, and the gold linker puts it second. Without it, libdw scans
 * all entries up to the wanted one, which takes 40 ms in libLLVM. */
static void
put_index_first (Elf *elf)
{
  Elf_Scn *frames = fnl_elf_find_section (elf, ".eh_frame");
  Elf_Scn *index = fnl_elf_find_section (elf, ".eh_frame_hdr");
  GElf_Shdr frames_header, index_header;

  if (gelf_getshdr (frames, &frames_header) == NULL || gelf_getshdr (index, &index_header) == NULL
      || elf_ndxscn (index) < elf_ndxscn (frames))
    return;

  gelf_update_shdr (frames, &index_header);
  gelf_update_shdr (index, &frames_header);
}

FnlFrameTable *
fnl_frame_table_new (const FnlElfFile *file)
{
  FnlFrameTable *self = g_new0 (FnlFrameTable, 1);
  const Elf_Data *data = NULL;
  Elf_Scn *section;
  GElf_Shdr header;
  GElf_Phdr segment;
  gboolean has_index;

  self->entries = g_array_new (FALSE, FALSE, sizeof (IndexEntry));
  self->elf = fnl_elf_file_begin (file);
  has_index = find_index (self->elf, &segment);
  put_index_first (self->elf);
  section = fnl_elf_find_section (self->elf, ".eh_frame");

  if (gelf_getshdr (section, &header) != NULL && (data = elf_rawdata (section, NULL)) != NULL)
    self->section = (FnlFrameSection){ .data = *data, .address = header.sh_addr };
  else if (has_index)
    {
      /* Without section headers libdw loads the whole file, and libelf would then leak the parts
       * that it loaded earlier. So start again with a new handle. */
      elf_end (self->elf);
      self->elf = fnl_elf_file_begin (file);
      elf_rawfile (self->elf, NULL);
    }

  if (!has_index && self->section.data.d_size == 0)
    return self;

  self->section.identity = (const guint8 *) elf_getident (self->elf, NULL);
  self->cfi = dwarf_getcfi_elf (self->elf);
  self->is_damaged =
      self->cfi == NULL || !(has_index ? read_index (self, &segment) : make_index (self));

  return self;
}

void
fnl_frame_table_free (FnlFrameTable *self)
{
  g_clear_pointer (&self->cfi, dwarf_cfi_end);
  g_array_unref (self->entries);
  elf_end (self->elf);
  g_free (self);
}

gboolean
fnl_frame_table_is_damaged (const FnlFrameTable *self)
{
  return self->is_damaged;
}

/* The last entry that starts at or before @address, or NULL. */
static const IndexEntry *
find_entry (const FnlFrameTable *self, guint64 address)
{
  const IndexEntry *entries = (const IndexEntry *) self->entries->data;
  gint64 offset = (gint64) (address - self->origin);
  guint low = 0;

  for (guint high = self->entries->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (entries[middle].function <= offset)
        low = middle + 1;
      else
        high = middle;
    }

  return low > 0 ? &entries[low - 1] : NULL;
}

/* Whether the FDE of @entry is valid, and ends before the next function. libdw caches each FDE that
 * it reads, so one that is too long would supply wrong rules for the next function too. */
static gboolean
is_sound (FnlFrameTable *self, const IndexEntry *entry)
{
  gboolean is_last = entry == &g_array_index (self->entries, IndexEntry, self->entries->len - 1);
  FnlFrameCode code;

  return fnl_frame_entry_check (&self->section, self->origin + entry->frame - self->section.address,
                                &code)
         && (code.start == 0 || code.start == self->origin + entry->function)
         && (is_last || code.size <= (gint64) entry[1].function - entry->function);
}

static Dwarf_Frame *
dup_frame (FnlFrameTable *self, guint64 address)
{
  Dwarf_Frame *frame;

  return dwarf_cfi_addrframe (self->cfi, address, &frame) == 0 ? frame : NULL;
}

Dwarf_Frame *
fnl_frame_table_dup_frame (FnlFrameTable *self, guint64 address, gboolean *is_damaged)
{
  const IndexEntry *entry = find_entry (self, address);
  Dwarf_Frame *frame;

  *is_damaged = self->is_damaged;
  if (self->is_damaged || entry == NULL)
    return NULL;

  *is_damaged = !is_sound (self, entry);
  frame = !*is_damaged ? dup_frame (self, address) : NULL;

  /* libdw's error numbers are private, so look up the function's start to learn why it failed. If
   * that fails too, the FDE is damaged; otherwise @address merely lies past its end. */
  if (frame == NULL && !*is_damaged)
    {
      g_autoptr (Dwarf_Frame) first = dup_frame (self, self->origin + entry->function);

      *is_damaged = first == NULL;
    }

  return frame;
}

guint64
fnl_frame_table_find_function (FnlFrameTable *self, guint64 address)
{
  gboolean is_damaged;
  g_autoptr (Dwarf_Frame) frame = fnl_frame_table_dup_frame (self, address, &is_damaged);

  return frame != NULL ? self->origin + find_entry (self, address)->function : 0;
}
