#include "config.h"

#include "readers.h"

#define THREAD "thread Process 0/Thread 0\n"
#define SPAN_A "{'ph':'X','name':'A','ts':1,'dur':2}"
#define SPAN_B "{'ph':'X','name':'B','ts':5,'dur':1}"
#define BOTH_SPANS THREAD " 1000..3000 A\n 5000..6000 B\n"

typedef struct
{
  const char *name;
  const char *json;
  const char *dump;
} Case;

static const Case cases[] = {
  { "array", "[" SPAN_A "," SPAN_B "]", BOTH_SPANS },
  { "finer-than-nanoseconds",
    "[{'ph':'X','name':'A','ts':1.0006,'dur':1.9996},{'ph':'X','name':'B','ts':3.0002,'dur':1.0004}]",
    THREAD " 1001..3000 A\n 3000..4001 B\n" },
  { "unclosed", "{'traceEvents':[" SPAN_A "," SPAN_B ",\n", BOTH_SPANS },
  { "bare", "{}\n" SPAN_A "\n," SPAN_B "\n,", BOTH_SPANS },
  { "commas", "\xef\xbb\xbf \r\n[,{}," SPAN_A ",,\r\n" SPAN_B ",{},]", BOTH_SPANS },
  { "joined", "{'traceEvents':[" SPAN_A "]}\n{'traceEvents':[" SPAN_B "]}", BOTH_SPANS },
  { "no-objects", "[" SPAN_A ",null,7,[" SPAN_A "]," SPAN_B "]",
    BOTH_SPANS "loss unknown-phase x3\n" },
  { "empty", "{'traceEvents':[]}", "" },
  { "other-keys",
    "{'x':{'traceEvents':[" SPAN_A "],'y':']}\\''},'n':NaN,'traceEvents':[" SPAN_A "," SPAN_B "],"
    "'samples':[],'systemTraceEvents':{'events':[{'ph':'k'}]}}",
    BOTH_SPANS "note unread-section x1\n" },
  { "cut", "[" SPAN_A "," SPAN_B ",{'ph':'X','na", BOTH_SPANS "loss truncated x1\n" },
  { "damage",
    "[" SPAN_A
    ",{'ph':'X','name':'say 'hi'','ts':3,'dur':1,'args':{'a':[{'b':1}]}},{'ph':'X','ts':3,5,'dur':1}," SPAN_B
    "]",
    BOTH_SPANS "loss bad-json x1\n" },
  { "unusable",
    "[" SPAN_A
    ",{'ph':'X','ts':NaN,'dur':1},{'ph':'i'},{'ph':'X','ts':4e15,'dur':4e15},{'ph':'X','ts':1,'dur':'x'},"
    "{'ph':'?','ts':1},{'ts':1},{'ph':'O','ts':1},{'ph':'b','ts':1}," SPAN_B "]",
    BOTH_SPANS "loss bad-time x4\nloss missing-id x1\nloss unknown-phase x2\nnote not-shown x1\n" },
  { "negative-length",
    "[" SPAN_A ",{'ph':'X','name':'A','ts':4,'dur':-4},{'ph':'X','name':'Lost','ts':5,'dur':-0.5}]",
    THREAD " 1000..3000 A\n 4000..4000 A\n 5000..5000 Lost\nloss negative-length x2\n" },
  { "times",
    "[{'ph':'X','name':'A','ts':'-12.5','dur':5e-1},{'ph':'X','name':'B','ts':7,'ts':1712195495519695.812,'dur':0.0015}]",
    THREAD " -12500..-12000 A\n 1712195495519695812..1712195495519695814 B\n" },
  { "names",
    "[{'ph':'X','name':'a\\u0000b\xff','ts':1,'dur':1},{'ph':'X','name':'C:\\dir \\u00e9','ts':2,'dur':1},{'ph':'X','ts':3,'dur':1}]",
    THREAD
    " 1000..2000 a�b�\n 2000..3000 C:\\dir é\n 3000..4000 (unnamed)\nloss bad-name x1\nnote bad-text x1\n" },
  { "begin-end",
    "[{'ph':'E','ts':9,'args':{'a':2}},{'ph':'E','ts':0},{'ph':'B','name':'A','ts':1,'args':{'a':1,'b':1}},"
    "{'ph':'B','name':'B','ts':1,'dur':99},{'ph':'E','name':'A','ts':4},{'ph':'B','name':'C','ts':9}]",
    THREAD " 1000..9000 A a=2 b=1\n  1000..4000 B\n 9000..9000 C (open)\nnote stray-end x1\n" },
  { "mixed",
    "[{'ph':'E','ts':0},{'ph':'B','name':'A','ts':1,'args':{'a':1}},{'ph':'B','name':'B','ts':1},{'ph':'X','name':'X','ts':2,'dur':1},"
    "{'ph':'E','ts':4},{'ph':'E','ts':4,'args':{'b':2}},{'ph':'X','name':'Y','ts':5,'dur':-1},{'ph':'i','name':'I','ts':7}]",
    THREAD
    " 1000..4000 A a=1 b=2\n  1000..4000 B\n   2000..3000 X\n 5000..7000 Y (open)\n instant 7000 I\nnote stray-end x1\n" },
  { "args",
    "[{'args':{'ts':'x','i':-1,'u':18446744073709551615,'d':0.5,'n':NaN,'o':{'ph': [true]},'k\\u0041':null},"
    "'ph':'X','name':'A','ts':1,'dur':2},{'ph':'X','name':'B','ts':5,'dur':1,'args':'__stripped__'}]",
    THREAD
    " 1000..3000 A ts='x' i=-1 u=18446744073709551615 d=0.5 n='NaN' o={\"ph\":[true]} kA=null\n 5000..6000 B\n" },
  { "owners",
    "[{'ph':'i','name':'a','ts':1,'pid':1,'tid':7},{'ph':'i','name':'b','ts':2,'pid':'1','tid':'7'},"
    "{'ph':'i','name':'c','ts':3,'pid':2,'tid':7},{'ph':'i','name':'d','ts':4,'pid':'gpu','tid':'queue B'},"
    "{'ph':'M','name':'process_name','pid':1,'args':{'name':'Game'}},{'ph':'M','name':'process_name','pid':2,'args':{'name':'Game'}},"
    "{'ph':'M','name':'thread_name','pid':1,'tid':7,'args':{'name':'Old'}},{'ph':'M','name':'thread_name','pid':1,'tid':7,'args':{'name':'Main'}}]",
    "thread Game 1/Main\n instant 1000 a\n instant 2000 b\nthread Game 2/Thread 7\n instant 3000 c\nthread gpu/queue B\n instant 4000 d\n" },
  { "bookmarks",
    "[{'ph':'I','name':'G','s':'g','ts':1,'args':{'a':1}},{'ph':'R','name':'R','ts':2}]",
    THREAD " instant 2000 R\nbookmark 1000 G a=1\n" },
  { "counters",
    "[{'ph':'C','name':'heap','ts':2,'tid':3,'args':{'a':'8.5','b':-nan}},{'ph':'C','name':'heap','ts':1,'args':{'a':1,'b':-2}},"
    "{'ph':'C','name':'fps','id':7,'ts':1,'args':{'value':60}}]",
    "counter Process 0/fps [7]\n 1000 60\ncounter Process 0/heap: a\n 1000 1\n 2000 8.5\ncounter Process 0/heap: b\n 1000 -2\nloss bad-sample x1\n" },
  { "async",
    "[{'ph':'b','cat':'io','name':'A','id':'0x1','ts':1},{'ph':'b','cat':'io','name':'B','id':'0x1','ts':2},"
    "{'ph':'b','cat':'io','name':'C','id':2,'ts':3},{'ph':'e','cat':'io','id':'0x1','ts':6,'pid':9},"
    "{'ph':'e','cat':'io','name':'C','id':2,'ts':4,'args':{'n':1}},{'ph':'e','cat':'io','name':'A','id':'0x1','ts':7},"
    "{'ph':'e','cat':'io','name':'A','id':'0x1','ts':8},{'ph':'n','cat':'io','name':'N','id':2,'ts':3}]",
    "async Process 0/io\n 1000..7000 A\n  2000..6000 B\n lane\n 3000..4000 C n=1\n instant 3000 N\nnote stray-end x1\n" },
  { "async-ids",
    "[{'ph':'b','name':'A','id2':{'local':1},'ts':1},{'ph':'e','name':'A','id2':{'local':1},'ts':2,'pid':9},"
    "{'ph':'e','name':'A','id2':{'local':1},'scope':'s','ts':2},{'ph':'e','name':'A','id2':{'local':1},'ts':3},"
    "{'ph':'S','name':'S','id':9007199254740993,'ts':4},{'ph':'F','name':'S','id':9007199254740992,'ts':5},"
    "{'ph':'T','name':'S','id':9007199254740993,'ts':5,'args':{'step':'half'}},{'ph':'F','name':'S','id':9007199254740993,'ts':6}]",
    "async Process 0/Async\n 1000..3000 A\n 4000..6000 S\n instant 5000 S step='half'\nnote stray-end x3\n" },
  { "flows",
    "[{'ph':'f','name':'F','id':0,'ts':4},{'ph':'s','name':'F','id':0,'ts':1},{'ph':'t','name':'F','id':0,'ts':2}," SPAN_A
    "," SPAN_B "]",
    BOTH_SPANS
    "flow F 1000@Thread 0 (A) > 2000@Thread 0 (A)\nflow F 2000@Thread 0 (A) > 4000@Thread 0 (B)\n" },
  { "bound-flows",
    "[{'ph':'X','name':'B','ts':5,'dur':1,'bind_id':1,'flow_in':true},{'ph':'X','name':'A','ts':1,'dur':2,'bind_id':1,'flow_out':true},"
    "{'ph':'X','name':'C','ts':5,'dur':0.5,'bind_id':1,'flow_in':true}]",
    BOTH_SPANS
    "  5000..5500 C\nflow - 1000@Thread 0 (A) > 5000@Thread 0 (B)\nflow - 1000@Thread 0 (A) > 5000@Thread 0 (C)\n" },
  { "kernels",
    "[{'ph':'f','cat':'ac2g','id':1,'bp':'e','tid':7,'ts':4},{'ph':'X','cat':'kernel','name':'K','tid':7,'ts':4,'dur':3},"
    "{'ph':'X','cat':'cuda_sync','name':'Wait','tid':7,'ts':4,'dur':1}," SPAN_A
    ",{'ph':'s','cat':'ac2g','id':1,'ts':1}]",
    "queue Process 0/Queue 7\n 4000..7000 K\n  4000..5000 Wait\n work 4000..7000 submit 1000@Thread 0\n" THREAD
    " 1000..3000 A\nflow - 1000@Thread 0 (A) > 4000@Queue 7 (K)\n" },
  { "frames", "[{'ph':'X','name':'Frame','ts':1,'dur':2}]",
    THREAD " 1000..3000 Frame\ngame frame 0 1000..3000\n" },
};

static void
test_case (gconstpointer data)
{
  const Case *test = data;

  assert_json_reads_as (test->json, test->dump);
}

static void
test_cut_anywhere (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *json = dup_json (cases[i].json);

      if (*cases[i].dump != '\0')
        assert_survives_cuts (json, strlen (json));
    }
}

static void
test_refusals (void)
{
  g_autofree char *padding = g_strnfill (100000, 'x');
  g_autofree char *late =
      g_strconcat ("{'a':['", padding, "'],'traceEvents':[" SPAN_A "," SPAN_B "]}", NULL);
  g_autofree char *never = g_strconcat ("{'a':'", padding, "'}", NULL);
  g_autofree char *brackets = g_strnfill (1000, '[');
  g_autofree char *deep = g_strconcat ("[{'ph':'X','args':", brackets, NULL);

  assert_json_reads_as (late, BOTH_SPANS);
  assert_json_fails (never, FNL_ERROR_UNKNOWN_FORMAT, "traceEvents");
  assert_json_fails ("{'traceEvents':7}", FNL_ERROR_UNKNOWN_FORMAT, "traceEvents");
  assert_json_fails ("[{'ph':'X','ts':1,5}]", FNL_ERROR_DAMAGED, "byte 18");
  assert_json_fails (deep, FNL_ERROR_DAMAGED, "nested more than 512");
}

static void
test_descriptions (void)
{
  g_autofree char *json = dup_json (
      "{'otherData':{'version':'1.2'},'traceEvents':[{'ph':'X','name':'A','ts':1,'dur':1,'tid':2,'.file':'game.rs','.line':8},"
      "{'ph':'i','ts':1,'tid':1},{'ph':'i','ts':1,'tid':3},{'ph':'i','ts':1,'pid':5},"
      "{'ph':'M','name':'thread_sort_index','tid':3,'args':{'sort_index':'-2'}},"
      "{'ph':'M','name':'process_sort_index','pid':5,'args':{'sort_index':-1}},"
      "{'ph':'M','name':'process_labels','pid':5,'args':{'labels':'GPU 0'}}]}");
  g_autoptr (FnlSession) session = fnl_test_decode_text (json);
  g_autofree char *summary = fnl_test_dump_session (session, FNL_DUMP_SUMMARY);
  const FnlTimer *timer =
      fnl_session_get_timer (session, fnl_session_find_timer (session, FNL_TRACK_THREAD, "A"));
  FnlTrackInfo by_tid[4] = { { NULL } };

  for (guint i = 0; i < session->n_tracks; i++)
    by_tid[session->tracks[i]->info.system_id] = session->tracks[i]->info;

  g_assert_cmpstr (summary, ==, "format chrome-json\nextent 1000..2000\ndetail version=1.2\n");
  g_assert_cmpstr (timer->file, ==, "game.rs");
  g_assert_cmpuint (timer->line, ==, 8);
  g_assert_cmpint (by_tid[3].order, <, by_tid[1].order);
  g_assert_cmpint (by_tid[1].order, <, by_tid[2].order);
  g_assert_cmpint (by_tid[0].group_order, <, by_tid[1].group_order);
  g_assert_cmpstr (by_tid[0].group, ==, "Process 5 (GPU 0)");
}

/* A writer that rounds starts and lengths to microseconds lets some neighbours overlap. */
static void
test_overlapping_frames (void)
{
  g_autofree char *json = dup_json (
      "[{'ph':'X','name':'Frame','ts':0,'dur':1001},{'ph':'X','name':'Frame','ts':1000,'dur':1000},"
      "{'ph':'X','name':'Frame','ts':1200,'dur':300},{'ph':'X','name':'Frame','ts':2000,'dur':999}]");
  g_autoptr (FnlSession) session = fnl_test_decode_text (json);

  g_assert_cmpuint (fnl_session_get_counts (session).game_frames, ==, 3);
}

/* Large enough for many pieces, and full of places that look like the start of an event. */
static GString *
make_misleading_trace (guint32 seed, guint n_spans, FnlTime *total)
{
  static const char *const extras[] = {
    "",
    ",'cat':'x},{'",
    ", 'args': {'l':[{'ph':'X','ts':1,'dur':9},{'ph':'X','ts':1,'dur':9}]}",
    ",\n'other':'\\'},{\\''",
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  GString *text = g_string_new ("[");

  for (guint i = 0; i < n_spans; i++)
    {
      int length = g_rand_int_range (rand, 0, 90000);

      g_string_append_printf (
          text, "{'name':'Span %*d','ph':'X','ts':%u00.%03u,'dur':%d.%03d,'tid':%u%s},",
          length % 40, length % 7, i + 1, i % 1000, length / 1000, length % 1000, i % 3,
          extras[g_rand_int_range (rand, 0, G_N_ELEMENTS (extras))]);
      *total += length;

      if (i % 1000 == 500)
        g_string_append (text, "{'name':'broken 'here'','ph':'X','ts':1},");
    }

  g_strdelimit (text->str, "'", '"');

  return text;
}

static void
test_pieces (void)
{
  for (guint32 seed = 1; seed <= 2; seed++)
    {
      FnlTime total = 0;
      g_autoptr (GString) text = make_misleading_trace (seed, 10000, &total);
      g_autoptr (FnlSession) session = fnl_test_decode_text (text->str);
      g_autoptr (FnlSession) portable = NULL;
      SpanTotals totals = total_spans (session, KIND_BIT (FNL_TRACK_THREAD), NULL);

      g_assert_cmpuint (totals.count, ==, 10000);
      g_assert_cmpint (totals.total, ==, total);
      g_assert_cmpuint (count_problems (session, "bad-json"), ==, 10);
      fnl_test_assert_chunks_change_nothing (text->str, text->len, 2);

      g_setenv ("FENCELINE_PORTABLE", "1", TRUE);
      portable = fnl_test_decode_text (text->str);
      g_unsetenv ("FENCELINE_PORTABLE");
      fnl_test_assert_same_session (session, portable, FNL_DUMP_ALL);
    }
}

/* The parser takes over the fields of the event before where the text is the same. Here neighbours
 * are nearly the same, and the result must be that of a copy in which no two have one layout. */
static void
test_similar_neighbours (void)
{
  static const char *const choices[][4] = {
    { "'name':'A'", "'name':'A longer name'", "'name':'A\\n'", "'name':'A','name':'B'" },
    { ",'ph':'X'", ",'ph':'X'", ",'ph':'i'", ",'cat':'kernel','ph':'X'" },
    { ",'dur':1", ",'dur':1.5", ",'dur':1.0006", "" },
    { ",'pid':1", ",'pid':12", ",'pid':'1'", "" },
    { ",'tid':1", ",'tid':12", ",'tid':1,'ts':7", ",'tid':1,'args':{'a':1}" },
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GString) alike = g_string_new ("[");
  g_autoptr (GString) unlike = g_string_new ("[");
  g_autoptr (FnlSession) session = NULL, expected = NULL;
  guint picks[G_N_ELEMENTS (choices)] = { 0 };

  for (guint i = 0; i < 3000; i++)
    {
      g_autoptr (GString) fields = g_string_new (NULL);

      picks[g_rand_int_range (rand, 0, G_N_ELEMENTS (picks))] =
          g_rand_int_range (rand, 0, 8) % 5 % 4;
      for (guint field = 0; field < G_N_ELEMENTS (choices); field++)
        g_string_append (fields, choices[field][picks[field]]);

      g_string_append_printf (alike, "{'ts':%u,%s} ,", 10 * i, fields->str);
      g_string_append_printf (unlike, i % 2 == 0 ? "{ 'ts':%u,%s}," : "{'ts':%u,%s} ,", 10 * i,
                              fields->str);
    }

  session = fnl_test_decode_text (g_strdelimit (alike->str, "'", '"'));
  expected = fnl_test_decode_text (g_strdelimit (unlike->str, "'", '"'));
  g_assert_cmpuint (session->n_tracks, >, 4);
  fnl_test_assert_same_session (session, expected, FNL_DUMP_ALL);
}

/* Each of them must cost only its own size. */
static void
test_many_documents (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (FnlSession) session = NULL;

  for (guint i = 0; i < 30000; i++)
    g_string_append_printf (text, "[{\"ph\":\"i\",\"ts\":%u},{\"ph\":\"i\",\"ts\":%u}]\n", i, i);

  session = fnl_test_decode_text (text->str);
  g_assert_cmpuint (fnl_session_get_counts (session).instants, ==, 60000);
}

void
add_chrome_tests (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/chrome/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }

  g_test_add_func ("/chrome/cut-anywhere", test_cut_anywhere);
  g_test_add_func ("/chrome/refusals", test_refusals);
  g_test_add_func ("/chrome/descriptions", test_descriptions);
  g_test_add_func ("/chrome/overlapping-frames", test_overlapping_frames);
  g_test_add_func ("/chrome/pieces", test_pieces);
  g_test_add_func ("/chrome/similar-neighbours", test_similar_neighbours);
  g_test_add_func ("/chrome/many-documents", test_many_documents);
}
