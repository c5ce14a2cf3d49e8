#include "fnl-trace-signature.h"

#include <string.h>

typedef struct
{
  const char *at;
  char *name;
  size_t size;
  size_t length; /* the name's length so far; may exceed the buffer's `size` */
} Scanner;

static bool
is_at (const Scanner *self, const char *text)
{
  return strncmp (self->at, text, strlen (text)) == 0;
}

static bool
skip (Scanner *self, const char *text)
{
  if (!is_at (self, text))
    return false;

  self->at += strlen (text);
  return true;
}

static void
append (Scanner *self, const char *text, size_t length)
{
  if (self->length + length < self->size)
    memcpy (self->name + self->length, text, length);
  self->length += length;
}

static void
copy (Scanner *self, size_t length)
{
  append (self, self->at, length);
  self->at += length;
}

/* Skips from an opening bracket past its closing one. Angle brackets within parentheses may be
 * operators, so they do not count. */
static void
skip_group (Scanner *self)
{
  int n_round = 0, n_angle = 0;

  do
    {
      char c = *self->at++;

      n_round += (c == '(') - (c == ')');
      if (n_round == 0)
        n_angle += (c == '<') - (c == '>');
    }
  while (*self->at != 0 && (n_round > 0 || n_angle > 0));
}

/* Skips a list of parameters. Returns whether "::" follows, as it does for a local class. */
static bool
skip_parameters (Scanner *self)
{
  skip_group (self);
  while (skip (self, " const") || skip (self, " volatile") || skip (self, " &") || skip (self, "&"))
    continue;
  return is_at (self, "::");
}

/* The length of the identifier at the scanner, or 0. */
static size_t
measure_word (const Scanner *self)
{
  return strcspn (self->at, " :<>()[]*&+-/%^|~!=,\"");
}

bool
fnl_trace_signature_get_name (const char *signature, char *name, size_t size)
{
  Scanner self = { signature, name, size };

  while (*self.at != 0 && !is_at (&self, " ["))
    {
      size_t word = measure_word (&self);

      if (skip (&self, "{anonymous}::") || skip (&self, "(anonymous namespace)::"))
        continue;

      if (is_at (&self, "<lambda") || is_at (&self, "(lambda")
          || is_at (&self, "(anonymous class)::operator()"))
        {
          append (&self, "lambda", strlen ("lambda"));
          skip_group (&self);
          skip (&self, "::operator()");
        }
      else if (word == strlen ("operator") && is_at (&self, "operator"))
        {
          bool is_call = is_at (&self, "operator()");

          copy (&self, is_call ? word + 2 : strcspn (self.at, "("));
        }
      else if (skip (&self, "decltype(") || skip (&self, "decltype ("))
        {
          self.at--;
          skip_group (&self);
        }
      else if (*self.at == '<')
        skip_group (&self);
      else if (*self.at == '(' && self.length > 0)
        {
          if (!skip_parameters (&self))
            break;
        }
      else if (strchr (" *&(", *self.at) != NULL)
        {
          /* The text collected so far was part of the return type, so discard it. */
          self.length = 0;
          self.at++;
        }
      else
        copy (&self, word > 0 ? word : 1);
    }

  if (self.length == 0 || self.length >= size)
    return false;

  name[self.length] = 0;
  return true;
}
