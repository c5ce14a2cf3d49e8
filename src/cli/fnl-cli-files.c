#include "config.h"

#include "fnl-cli-files.h"

#include "fnl-input.h"

/* The values that were given to the options whose placeholders start with @prefix. */
static GPtrArray *
list_values (const GOptionEntry *options, const char *prefix)
{
  GPtrArray *values = g_ptr_array_new ();

  for (const GOptionEntry *entry = options; entry != NULL && entry->long_name != NULL; entry++)
    {
      if (entry->arg_description == NULL || !g_str_has_prefix (entry->arg_description, prefix))
        continue;

      if (entry->arg == G_OPTION_ARG_FILENAME && *(char **) entry->arg_data != NULL)
        g_ptr_array_add (values, *(char **) entry->arg_data);
      else if (entry->arg == G_OPTION_ARG_FILENAME_ARRAY)
        for (char **value = *(char ***) entry->arg_data; value != NULL && *value != NULL; value++)
          g_ptr_array_add (values, *value);
    }

  return values;
}

gboolean
fnl_cli_check_files (const FnlCommand *command, const FnlCli *cli, GError **error)
{
  g_autoptr (GPtrArray) inputs = list_values (command->options, "FILE");
  g_autoptr (GPtrArray) outputs = list_values (command->options, "OUT");

  for (char **operand = cli->operands; *operand != NULL; operand++)
    fnl_input_new (*operand);
  for (guint i = 0; i < inputs->len; i++)
    fnl_input_new (inputs->pdata[i]);

  if (cli->output != NULL)
    g_ptr_array_add (outputs, (char *) cli->output);
  if ((command->flags & FNL_CLI_REPORT) != 0)
    g_ptr_array_add (outputs, (char *) "-");

  for (guint i = 0; i < outputs->len; i++)
    if (!fnl_inputs_check_output (outputs->pdata[i], error))
      return FALSE;

  return TRUE;
}
