/* What the output formats of a report share. */

#pragma once

#include "fnl-output.h"
#include "fnl-report.h"

typedef struct
{
  const char *key;
  const char *title; /* NULL for the figures, which are a table of one row */
  FnlTable *table;
  GArray *rows; /* guint */
  guint n_rows_for_people;
  guint n_left_out;
} FnlSection;

typedef struct
{
  FnlOutput *output;
  GString *text;
} FnlPrinter;

/* Writes and clears the text so far. Returns FALSE once writing has failed. */
gboolean fnl_printer_flush (FnlPrinter *self);

void fnl_printer_write_json (FnlPrinter *self, const FnlSection *sections, guint n_sections);
void fnl_printer_write_plain (FnlPrinter *self, const FnlSection *section);
void fnl_printer_write_markdown (FnlPrinter *self, const FnlSection *section);
