#include "config.h"

#include "fnl-frame-entry.h"

#include <dwarf.h>

#define MAX_REGISTER 255
#define MAX_REMEMBERED_STATES 64

/* A cursor over bytes. Past the end it reads zeros, and sets `has_overrun`. */
typedef struct
{
  const guint8 *at;
  const guint8 *end;
  gboolean has_overrun;
} Reader;

/* The operands of each DWARF call frame instruction, one character each: 'r' is a register, 'n'
 * another LEB128 number, 'b' a block, 'a' an address, and a digit is that many bytes. */
static const char *const operands[] = {
  [DW_CFA_nop] = "",
  [DW_CFA_set_loc] = "a",
  [DW_CFA_advance_loc1] = "1",
  [DW_CFA_advance_loc2] = "2",
  [DW_CFA_advance_loc4] = "4",
  [DW_CFA_offset_extended] = "rn",
  [DW_CFA_restore_extended] = "r",
  [DW_CFA_undefined] = "r",
  [DW_CFA_same_value] = "r",
  [DW_CFA_register] = "rr",
  [DW_CFA_remember_state] = "",
  [DW_CFA_restore_state] = "",
  [DW_CFA_def_cfa] = "rn",
  [DW_CFA_def_cfa_register] = "r",
  [DW_CFA_def_cfa_offset] = "n",
  [DW_CFA_def_cfa_expression] = "b",
  [DW_CFA_expression] = "rb",
  [DW_CFA_offset_extended_sf] = "rn",
  [DW_CFA_def_cfa_sf] = "rn",
  [DW_CFA_def_cfa_offset_sf] = "n",
  [DW_CFA_val_offset] = "rn",
  [DW_CFA_val_offset_sf] = "rn",
  [DW_CFA_val_expression] = "rb",
  [DW_CFA_AARCH64_negate_ra_state] = "",
  [DW_CFA_GNU_args_size] = "n",
  [DW_CFA_GNU_negative_offset_extended] = "rn",
};

static void
skip (Reader *reader, guint64 size)
{
  reader->has_overrun |= size > (guint64) (reader->end - reader->at);
  reader->at = reader->has_overrun ? reader->end : reader->at + size;
}

static guint8
take_byte (Reader *reader)
{
  guint8 byte = reader->at < reader->end ? *reader->at : 0;

  skip (reader, 1);

  return byte;
}

static guint64
take_number (Reader *reader)
{
  guint64 number = 0;

  for (guint shift = 0; shift < 64; shift += 7)
    {
      guint8 byte = take_byte (reader);

      number |= (guint64) (byte & 0x7f) << shift;
      if (byte < 0x80)
        return number;
    }

  reader->has_overrun = TRUE;

  return 0;
}

static void
skip_address (Reader *reader, const FnlFrameSection *section, guint8 encoding)
{
  guint size_code = encoding & 0x07;

  if (size_code == DW_EH_PE_uleb128)
    take_number (reader);
  else if (size_code == DW_EH_PE_absptr)
    skip (reader, section->identity[EI_CLASS] == ELFCLASS32 ? 4 : 8);
  else
    skip (reader, 1U << (size_code - 1));
}

static const char *
get_operands (guint8 code)
{
  if (code > DW_CFA_high_user)
    return (code & ~DW_CFA_high_user) == DW_CFA_offset ? "n" : "";

  return code < G_N_ELEMENTS (operands) ? operands[code] : NULL;
}

static gboolean
check_instructions (Reader *reader, const FnlFrameSection *section, guint8 encoding)
{
  int n_remembered = 0;

  while (reader->at < reader->end)
    {
      guint8 code = take_byte (reader);
      const char *operand = get_operands (code);

      n_remembered += (code == DW_CFA_remember_state) - (code == DW_CFA_restore_state);
      if (operand == NULL || n_remembered > MAX_REMEMBERED_STATES)
        return FALSE;

      for (; *operand != '\0'; operand++)
        if (*operand == 'a')
          skip_address (reader, section, encoding);
        else if (*operand == 'b')
          skip (reader, take_number (reader));
        else if (g_ascii_isdigit (*operand))
          skip (reader, g_ascii_digit_value (*operand));
        else if (take_number (reader) > MAX_REGISTER && *operand == 'r')
          return FALSE;
    }

  return !reader->has_overrun;
}

/* Finds the pointer @encoding of the FDEs that share @cie. */
static gboolean
find_encoding (const FnlFrameSection *section, const Dwarf_CIE *cie, guint8 *encoding)
{
  Reader reader = { cie->augmentation_data, cie->augmentation_data };

  *encoding = DW_EH_PE_absptr;
  if (cie->augmentation[0] != 'z' || cie->augmentation_data == NULL)
    return cie->augmentation[0] == '\0';

  reader.end += cie->augmentation_data_size;

  for (const char *letter = cie->augmentation + 1; *letter != '\0'; letter++)
    if (*letter == 'R')
      *encoding = take_byte (&reader);
    else if (*letter == 'L')
      take_byte (&reader);
    else if (*letter == 'P')
      skip_address (&reader, section, take_byte (&reader));
    else if (*letter != 'S')
      break;

  return !reader.has_overrun;
}

static gboolean
read_entry (FnlFrameSection *section, guint64 offset, Dwarf_CFI_Entry *entry)
{
  Dwarf_Off next;

  return offset < section->data.d_size
         && dwarf_next_cfi (section->identity, &section->data, true, offset, &next, entry) == 0;
}

gboolean
fnl_frame_entry_check (FnlFrameSection *section, guint64 offset, FnlFrameCode *code)
{
  Dwarf_CFI_Entry entry;
  Dwarf_CFI_Entry common;
  guint8 encoding;
  gint32 distance;
  Reader reader;

  *code = (FnlFrameCode){ 0 };

  if (!read_entry (section, offset, &entry) || dwarf_cfi_cie_p (&entry)
      || !read_entry (section, entry.fde.CIE_pointer, &common) || !dwarf_cfi_cie_p (&common)
      || !find_encoding (section, &common.cie, &encoding))
    return FALSE;

  reader = (Reader){ common.cie.initial_instructions, common.cie.initial_instructions_end };
  if (!check_instructions (&reader, section, encoding))
    return FALSE;

  reader = (Reader){ entry.fde.start, entry.fde.end };
  skip_address (&reader, section, encoding);
  skip_address (&reader, section, encoding);
  if (common.cie.augmentation[0] == 'z')
    skip (&reader, take_number (&reader));
  if (!check_instructions (&reader, section, encoding))
    return FALSE;

  if (encoding == (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
    {
      memcpy (&distance, entry.fde.start, sizeof distance);
      memcpy (&code->size, entry.fde.start + sizeof distance, sizeof code->size);
      code->start =
          section->address + (entry.fde.start - (const guint8 *) section->data.d_buf) + distance;
    }

  return TRUE;
}
