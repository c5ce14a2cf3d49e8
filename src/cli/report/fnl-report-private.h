/* What a report's writers (JSON, plain text and Markdown) share. */

#pragma once

#include "fnl-output.h"
#include "fnl-report.h"

typedef struct
{
  const char *key;
  const char *title; /* NULL for the summary: the report's single values, as a table of one row */
  FnlTable *table;
  GArray *rows; /* guint: the rows to show, in order */
  guint n_rows_for_people;
  guint n_left_out;
} FnlSection;

typedef struct
{
  FnlOutput *output;
  GString *text;
} FnlPrinter;

/* Writes the buffered text to the output, and clears it. Returns FALSE once writing has failed. */
gboolean fnl_printer_flush (FnlPrinter *self);

void fnl_printer_write_json (FnlPrinter *self, const FnlSection *sections, guint n_sections);
void fnl_printer_write_plain (FnlPrinter *self, const FnlSection *section);
void fnl_printer_write_markdown (FnlPrinter *self, const FnlSection *section);
