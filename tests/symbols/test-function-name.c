#include "config.h"

#include "names/fnl-function-name.h"
#include "test-symbols.h"

static void
test_symbols (void)
{
  static const struct
  {
    const char *symbol;
    const char *name;
    gboolean is_standard;
  } cases[] = {
    { "update", "update" },
    { "update.cold", "update" },
    { "update.cold.1", "update" },
    { "update.part.0.isra.0.cold", "update" },
    { "update.lto_priv.0", "update" },
    { "update.llvm.123456", "update" },
    { "memcpy@@GLIBC_2.14", "memcpy" },
    { "__GI__IO_puts", "_IO_puts" },
    { "main.partition", "main.partition" },
    { "runtime.gcDrain.func1", "runtime.gcDrain.func1" },
    { "_Zebra", "_Zebra" },
    { "_ZN2AI6UpdateEf", "AI::Update" },
    { "_ZNK2AI6UpdateEf.constprop.0", "AI::Update" },
    { "_ZN2AI4NameB5cxx11Ev", "AI::Name" },
    { "_ZN2AID2Ev", "AI::~AI" },
    { "_ZN2AIclEi", "AI::operator()" },
    { "_ZL4stepi", "step" },
    { "_ZN12_GLOBAL__N_14stepEi", "(anonymous namespace)::step" },
    { "_ZN4core5ClampIiEET_S1_", "core::Clamp<int>" },
    { "_ZZNK2AI6UpdateEfENKUliE_clEi", "AI::Update::{lambda(int)#1}::operator()" },
    { "_ZZN2AIclEiEN5Local3runEv", "AI::operator()::Local::run" },
    { "_ZN4CallIFviEE3RunEv", "Call<void (int)>::Run" },
    { "_ZNSt6thread4joinEv@@GLIBCXX_3.4.11", "std::thread::join", TRUE },
    { "_ZN9__gnu_cxx6__poolILb1EE10_M_destroyEv", "__gnu_cxx::__pool<true>::_M_destroy", TRUE },
    { "_ZN4game2ai6update17h0123456789abcdefE", "game::ai::update" },
    { "_ZN4core3fmt5write17h0123456789abcdefE.llvm.99", "core::fmt::write", TRUE },
    { "_ZN46_$LT$game..part..Foo$u20$as$u20$game..Tick$GT$4tick17h0123456789abcdefE",
      "<game::part::Foo as game::Tick>::tick" },
    { "_RNvNtCs1234_4game2ai6update", "game::ai::update" },
    { "_RNvNtCs1234_5alloc3fmt6format", "alloc::fmt::format", TRUE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      FnlFunctionName name = fnl_function_name_from_symbol (cases[i].symbol);

      g_assert_cmpstr (name.text, ==, cases[i].name);
      g_assert_cmpint (name.is_standard, ==, cases[i].is_standard);
      g_free (name.text);
    }
}

/* Each template argument is a pair of the one before, so the whole name has 2^34 parts. */
static void
test_exploding_name (void)
{
  g_autoptr (GString) symbol = g_string_new ("_Z1fI1pIiiE");

  for (const char *id = "123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *id != '\0'; id++)
    g_string_append_printf (symbol, "S0_IS%c_S%c_E", *id, *id);
  g_string_append (symbol, "Evv");

  assert_text (fnl_function_name_from_symbol (symbol->str).text, symbol->str);
}

void
add_function_name_tests (void)
{
  g_test_add_func ("/function-name/symbols", test_symbols);
  g_test_add_func ("/function-name/exploding", test_exploding_name);
}
