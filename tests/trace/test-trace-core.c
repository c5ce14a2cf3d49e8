/* The library from inside: forwarding to a copy of an earlier release, and reading signatures. */

#include "config.h"

#include "api/fnl-trace-core.h"
#include "api/fnl-trace-signature.h"
#include "fnl-test.h"

static guint n_calls;

static void
count_call (int change)
{
  n_calls++;
}

static guint
count_calls_with_size (size_t size)
{
  FnlTraceCore other = fnl_trace_local_core;

  other.size = size;
  other.count_unrecorded = count_call;
  n_calls = 0;

  fnl_trace_chosen_core = &other;
  fnl_trace_begin_named ("Scope", 0);
  fnl_trace_end ();
  fnl_trace_chosen_core = &fnl_trace_local_core;
  return n_calls;
}

static void
test_size (void)
{
  g_assert_cmpuint (count_calls_with_size (sizeof (FnlTraceCore)), ==, 2);
  g_assert_cmpuint (count_calls_with_size (offsetof (FnlTraceCore, count_unrecorded)), ==, 0);
}

static char *last_problem;

static uint32_t
note_problem (FnlTraceKey key, const FnlWireRecord *record)
{
  last_problem = g_strdup (record->strings[0]);
  return 0;
}

static void
test_core_without_fibers (void)
{
  FnlTraceCore other = { .size = offsetof (FnlTraceCore, fiber_new), .define = note_problem };

  fnl_trace_chosen_core = &other;
  g_assert_null (fnl_trace_fiber_new ("Job"));
  g_assert_null (fnl_trace_fiber_switch (NULL));
  fnl_trace_fiber_free (NULL);
  fnl_trace_chosen_core = &fnl_trace_local_core;

  g_assert_cmpstr (last_problem, ==, "no-fibers");
  g_free (last_problem);
}

/* As GCC 12 and Clang 14 spell them. */
static void
test_signatures (void)
{
  static const char *const cases[][2] = {
    { "int main()", "main" },
    { "virtual void game::Physics::Update(float) const", "game::Physics::Update" },
    { "Physics::~Physics()", "Physics::~Physics" },
    { "static const char *Audio::name()", "Audio::name" },
    { "std::map<int, std::pair<int, int> >& table(void (*)(int))", "table" },
    { "T Pool<T>::get(U) [with U = int; T = float]", "Pool::get" },
    { "T Pool<float>::get(U) [T = float, U = int]", "Pool::get" },
    { "void {anonymous}::AI::Update()", "AI::Update" },
    { "void (anonymous namespace)::AI::Update()", "AI::Update" },
    { "{anonymous}::Thing make()", "make" },
    { "bool Key::operator<(const Key&) const", "Key::operator<" },
    { "void Job::operator()(int)", "Job::operator()" },
    { "Job::operator()<int>(int)::<lambda()>", "Job::operator()::lambda" },
    { "Key::operator const char*() const", "Key::operator const char*" },
    { "static void* Key::operator new [](size_t)", "Key::operator new []" },
    { "void operators::run()", "operators::run" },
    { "World::step() const::<lambda(int)>", "World::step::lambda" },
    { "main()::<lambda(auto:1)> [with auto:1 = int]", "main::lambda" },
    { "auto World::step()::(anonymous class)::operator()(int) const", "World::step::lambda" },
    { "void run()::Local::step()", "run::Local::step" },
    { "void (* find(int))(float)", "find" },
    { "decltype (a.b()) call(A) [with A = B]", "call" },
    { "typename std::enable_if<(N > 1), int>::type sum() [with int N = 2]", "sum" },
    { "", NULL },
    { "void f<(", "f" },
    { "void a_name_that_is_longer_than_the_buffer_for_it()", NULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      char name[32];
      const char *found =
          fnl_trace_signature_get_name (cases[i][0], name, sizeof name) ? name : NULL;

      g_assert_cmpstr (found, ==, cases[i][1]);
    }
}

int
main (int argc, char **argv)
{
  fnl_test_init (&argc, &argv);
  g_test_add_func ("/trace-core/size", test_size);
  g_test_add_func ("/trace-core/without-fibers", test_core_without_fibers);
  g_test_add_func ("/trace-core/signatures", test_signatures);
  return g_test_run ();
}
