/* What each table of text means, and what its reader says about bad input. */

#include "config.h"

#include "fnl-error.h"
#include "fnl-test-sheet.h"
#include "readers.h"

#define PRESENTS "Application,ProcessID,SwapChainAddress,MsBetweenPresents"
#define MEMORY                                                                                     \
  "Pool Name, Memory Type (0 == Host : 1 == Device), Allocation Name, Allocation Type (0 == Buffer : 1 == Texture), Byte Size, Flags\n"

typedef struct
{
  const char *name;
  const char *text;
  const char *sheet;
  const char *rest; /* metadata and problems */
} Case;

/* clang-format off */
static const Case cases[] = {
  { "unreal/growing",
    "EVENTS,FrameTime,N\n,10,1\nA;B/c##0.25,20,2,3\n[Map],5,,0,4\n,0\n"
    "EVENTS,FrameTime,N,Late,N\n[HasHeaderRowAtEnd],1,[os],X [1],[note],a,b,[commandline],\" -a=\"b,c\" [d]\"",
    "FrameTime: 10 20 5 0\nN: 1 2 0 0\nLate: 0 3 0 0\nN: 0 0 4 0\nevent 1 A\nevent 1 B/c\nevent 2 [Map]\n",
    "os=X [1]\nnote=a,b\ncommandline=-a=\"b,c\" [d]\n" },
  { "unreal/unfinished", "EVENTS,FrameTime\n,10\n,20,3\n,30,4",
    "FrameTime: 10 20\n[column3]: 0 3\n", "loss truncated x1\nloss unfinished-capture x1\n" },
  { "unreal/old", "EVENTS,FrameTime,N\nWave 2, go,10,1\n\"Quoted\" start,20,2\n[platform],PS4\n",
    "FrameTime: 10 20\nN: 1 2\nevent 0 Wave 2, go\nevent 1 \"Quoted\" start\n", "platform=PS4\n" },
  { "unreal/bad-rows", "EVENTS,FrameTime,N\n,10,x\n,-1,2\n,1e300,2\n,20,3\n[a],b\n,30,4\n",
    "FrameTime: 10 20\nN: - 3\n", "a=b\nloss bad-cell x1\nloss bad-frame-time x2\nloss rows-after-end x1\n" },
  { "unreal/reordered-with-totals", "N,FrameTime,EVENTS\n1,10,Go\n2,20,\nTotal,30,\n",
    "N: 1 2\nFrameTime: 10 20\nevent 0 Go\n", "loss unfinished-capture x1\nnote totals-row x1\n" },
  { "unreal/stripped", "FrameTime,GameThreadTime,N\n10,8,1\n20,18,2",
    "FrameTime: 10 20\nGameThreadTime: 8 18\nN: 1 2\n", "" },
  { "unreal/stripped-with-index", ",Exclusive/GameThread/AI,FrameTime\n0,4,10\n1,,20\n2,5",
    "Exclusive/GameThread/AI: 4 0\nFrameTime: 10 20\n", "loss truncated x1\n" },
  { "unreal/stripped-but-growing", "FrameTime,GPUTime\n10,8\n20,9,3\n",
    "FrameTime: 10 20\nGPUTime: 8 9\n[column3]: 0 3\n", "loss unfinished-capture x1\n" },
  { "unreal/stripped-with-trailer", "FrameTime,GPUTime\n10,8\n20,9,3\nFrameTime,GPUTime,Late\n[os],X\n",
    "FrameTime: 10 20\nGPUTime: 8 9\nLate: 0 3\n", "os=X\n" },
  { "unreal/wrapped", "EVENTS,FrameTime,GPUTime,Bytes\n,10,4294967295,1700000000000000\n,10,8,18446744073709551615\n,10,9,-1.8e15\n[a],b\n",
    "FrameTime: 10 10 10\nGPUTime: - 8 9\nBytes: 1.7e+15 - -\n", "a=b\nnote wrapped-value x3\n" },
  { "presentmon/no-frame-time", PRESENTS "\ng,1,0,NA\ng,1,0,8\ng,1,0,NA\n",
    "MsBetweenPresents: 8\n", "Application=g\nloss bad-frame-time x1\nnote no-frame-time x1\n" },
  { "presentmon/wrapped", PRESENTS ",MsAnimationError,MsNew\ng,1,0,8,-1844674407370955.2,1\ng,1,0,9,-2.5,1.8e15\ng,1,0,1844674407370955.2,1,1\n",
    "MsBetweenPresents: 8 9\nMsAnimationError: - -2.5\nMsNew: 1 -\n", "Application=g\nloss bad-frame-time x1\nnote wrapped-value x2\n" },
  { "mangohud/wrapped", "fps,frametime,gpu_power,elapsed\n100,10,4294967295,5000000000\n100,10,80,5010000000\n",
    "FrameTime: 10 10\nfps: 100 100\ngpu_power: - 80\n", "note wrapped-value x1\n" },
  { "mangohud/commas-in-names", "os,cpu,gpu,ram,kernel,driver,cpuscheduler\nLinux,A10, 12 Cores,RX (radeonsi, navi21, LLVM 15),16,6.1,Mesa (a,b),fast\nfps,frametime\n100,10\n",
    "FrameTime: 10\nfps: 100\n", "os=Linux\ncpu=A10, 12 Cores\ngpu=RX (radeonsi, navi21, LLVM 15)\nram=16\nkernel=6.1\ndriver=Mesa (a,b)\ncpuscheduler=fast\n" },
  { "mangohud/commas-without-blanks", "os,cpu,gpu,ram,kernel,driver,cpuscheduler,,\nLinux,A10,pipe (LLVM 15,256 bits),16,6.1,,,,\nfps,frametime\n100,10\n",
    "FrameTime: 10\nfps: 100\n", "os=Linux\ncpu=A10\ngpu=pipe (LLVM 15,256 bits)\nram=16\nkernel=6.1\n" },
  { "presentmon/version-2.0", "Application,ProcessID,PresentMode,CPUStartQPC,CPUBusy,CPUWait,GPUBusy,DisplayedTime\n"
    "g,1,Flip,77,1.5,2,NA,NA\ng,1,Copy,88,3,1,0.5,NA\ng,1,Copy,99,3",
    "CPUBusy: 1.5 3\nCPUWait: 2 1\nGPUBusy: - 0.5\nevent 1 PresentMode/Copy\n", "Application=g\nPresentMode=Flip\nloss truncated x1\n" },
  { "presentmon/capframex-and-ocat", "//GameName=Moles, the game\n//Comment=\n" PRESENTS ",Motherboard,GPU #\n"
    "g,1,0x1,NA,\"A, \"\"B\"\"\",2\ng,1,0x1,8,\"A,\n\"\"B\"\"\",2\ng,1,0x01,9\ng,1\n",
    "MsBetweenPresents: 8 9\n",
    "GameName=Moles, the game\nComment=\nApplication=g\nMotherboard=A,\n\"B\"\nGPU #=2\nloss bad-row x1\nnote no-frame-time x1\n" },
  { "mangohud/microseconds", "os,cpu,gpu\nLinux,,\nfps,frametime,gpu_load,elapsed\n100,10000,5,50000000\n50,20000,6,70000000\n50,20000,6,9",
    "FrameTime: 10 20\nfps: 100 50\ngpu_load: 5 6\n", "os=Linux\nloss truncated x1\n" },
  { "mangohud/sampled", "v1\nv0.7\n--SYSTEM INFO--\nos,cpu\n,\n--FRAME METRICS--\nfps,frametime,elapsed\n100,10,100000000\n100,10,200000000\n",
    "Sampled frame time: 10 10\nfps: 100 100\n", "note sampled-rows x1\n" },
  { "mangohud/without-frame-times", "fps,elapsed\n100,10000\n40,35000\n", "FrameTime: 10 25\nfps: 100 40\n", "" },
};

static const struct
{
  const char *text;
  const char *message;
} failures[] = {
  { "EVENTS,A\n,1\n", "Line 1: The header has no column “FrameTime”" },
  { "Title\nEVENTS,FrameTime\n", "no rows below its header in line 2" },
  { "EVENTS,FrameTime,A\n,16,5,1,5\nEVENTS,FrameTime,A\n", "Line 3: The complete header has 3 columns, but a row above has 5" },
  { "EVENTS,FrameTime,A\n,1,2\nEVENTS,A,FrameTime\n", "Line 3: This header has its columns in another order" },
  { "EVENTS;FrameTime\n;16\n\n;1.234\n", "Line 4: “1.234” may have decimals or thousands" },
  { "EVENTS,FrameTime\n,\"1,234\"\n", "Line 2: “1,234” may have decimals or thousands" },
  { "Application,ProcessID,Dropped\ng,1,0\n", "Line 1: The header has no column of frame times" },
  { "0.1% Min FPS,Average FPS\n30,5,60,5\n", "Line 2: The row has 4 cells where the header has 2" },
  { "fps,frametime\n60,5,16,5\n", "No row of the table can be read. Line 2: The row has 4 cells where the header has 2" },
  { MEMORY "P, 1, a, 0, 1, 0\nP, 2, a, 0, 1, 0\n", "Line 3: “2” under “Memory Type” is neither 0 nor 1" },
  { MEMORY "P, 1, a, 0, 5.36871E+09, 0\n", "Line 2: “5.36871E+09” under “Byte Size” is not a whole number" },
  { MEMORY "P, 1, a, 0, 9223372036854775807, 0\nQ, 1, a, 0, 1, 0\n", "Line 3: The sizes add up to more" },
  { "Pool Name,Memory Type,Allocation Name,Allocation Type,Byte Size,Flags,Rank\nP,1,a,b,0,16,5,7\n", "Line 2: The row has more cells than the header, and can be read in two ways" },
  { "Pool Name, Allocation Name\n", "Line 1: The header has no column “Memory Type”" },
};
/* clang-format on */

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  gsize size = strlen (test->text);
  g_autoptr (FnlSession) session = fnl_test_decode_text (test->text);
  g_autofree char *problems = fnl_test_dump_session (session, FNL_DUMP_PROBLEMS);
  g_autoptr (GString) rest = g_string_new (NULL);

  for (guint64 i = 0; i < session->frame_stats.metadata.end; i++)
    {
      const FnlKeyValue *pair = fnl_paged_array_get (&session->frame_stats.metadata, i);

      g_string_append_printf (rest, "%s=%s\n", pair->key, pair->value);
    }

  assert_sheet (session, 0, test->sheet);
  g_assert_cmpstr (g_string_append (rest, problems)->str, ==, test->rest);

  for (gsize cut = 0; cut < size; cut++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (FnlSession) part = fnl_test_decode (test->text, cut, cut, &error);

      g_assert_true ((part == NULL) == (error != NULL));
    }
}

static void
test_failures (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (failures); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (fnl_test_decode (failures[i].text, strlen (failures[i].text), 0, &error));
      if (strstr (error->message, failures[i].message) == NULL)
        g_assert_cmpstr (error->message, ==, failures[i].message);
    }
}

static void
test_limits (void)
{
  g_autoptr (GString) text = g_string_new ("EVENTS,FrameTime\n");
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < 70000; i++)
    g_string_append (text, ",1");
  g_string_append_c (text, '\n');
  g_assert_null (fnl_test_decode (text->str, text->len, 0, &error));
  g_assert_error (error, FNL_ERROR, FNL_ERROR_LIMIT);
  g_clear_error (&error);

  memset (g_string_set_size (text, 5 << 20)->str + 20, 'x', (5 << 20) - 20);
  g_assert_null (fnl_test_decode (text->str, text->len, 0, &error));
  g_assert_error (error, FNL_ERROR, FNL_ERROR_LIMIT);
}

static void
test_swap_chains (void)
{
  static const char text[] = PRESENTS
      "\ndwm.exe,1,0xA,1\ndwm.exe,1,0xA,1\ndwm.exe,1,0xA,1\nGame.exe,2,0x0,2\nGame.exe,2,0x00B,3\nGame.exe,2,0xb,3\nGame.exe,3,0xB,4\n";
  static const char *const choices[][2] = {
    { NULL, "3 3" },       { "DWM.EXE", "1 1 1" }, { "game", "3 3" },
    { "Game.exe:3", "4" }, { ":2:0x0", "2" },      { "Game.exe::0", "2" },
  };
  g_autoptr (GError) error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (choices); i++)
    {
      g_autoptr (FnlSession) session = decode_log (text, strlen (text), choices[i][0], NULL);
      g_autofree char *expected = g_strdup_printf ("MsBetweenPresents: %s\n", choices[i][1]);
      const FnlProblem *note = fnl_test_find_problem (session, "swap-chain-chosen");

      assert_sheet (session, 0, expected);
      g_assert_cmpuint (session->frame_stats.swap_chains.end, ==, 4);
      g_assert_true (i == 0 ? strstr (note->message, "Game.exe:2:0xB") != NULL : note == NULL);
    }

  g_assert_null (decode_log (text, strlen (text), "Game.exe:4", &error));
  g_assert_error (error, FNL_ERROR, FNL_ERROR_INVALID_VALUE);
  g_assert_nonnull (strstr (error->message, "dwm.exe:1:0xA, Game.exe:2:0xB"));
}

/* What is no number must neither pass for 0, nor for the digits that it starts with. */
static void
test_odd_swap_chains (void)
{
  static const char *const ids[][3] = {
    { "1", "none", "“none” under “SwapChainAddress”" },
    { "1", "0x0Z", "“0x0Z” under “SwapChainAddress”" },
    { "1", "0.0E+00", "“0.0E+00” under “SwapChainAddress”" },
    { "1", "-0", "“-0” under “SwapChainAddress”" },
    { "1", "0x10000000000000000", "“0x10000000000000000” under “SwapChainAddress”" },
    { "1", "", "“” under “SwapChainAddress”" },
    { "1.5", "0x0", "“1.5” under “ProcessID”" },
    { "-1", "0x0", "“-1” under “ProcessID”" },
    { "4294967296", "0x0", "“4294967296” under “ProcessID”" },
    { "NA", "0x0", "“NA” under “ProcessID”" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (ids); i++)
    {
      g_autofree char *wanted = g_strjoin (":", "G", ids[i][0], ids[i][1], NULL);
      g_autofree char *text =
          g_strdup_printf (PRESENTS "\ng,1,0x0,2\ng,%s,%s,3\ng,0,0x0,4\n", ids[i][0], ids[i][1]);
      g_autoptr (FnlSession) plain = decode_log (text, strlen (text), "g:1:0", NULL);
      g_autoptr (FnlSession) odd = decode_log (text, strlen (text), wanted, NULL);
      const char *message = fnl_test_find_problem (plain, "bad-cell")->message;

      g_assert_true (g_str_has_prefix (message, "Line 3: "));
      g_assert_nonnull (strstr (message, ids[i][2]));
      g_assert_cmpuint (plain->frame_stats.swap_chains.end, ==, 3);
      assert_sheet (plain, 0, "MsBetweenPresents: 2\n");
      if (*ids[i][1] != '\0')
        assert_sheet (odd, 0, "MsBetweenPresents: 3\n");
    }
}

static void
test_memory (void)
{
  g_autoptr (FnlSession) session = fnl_test_decode_text (
      MEMORY "P, 1, a, b,c, 1, 5000000000, 65\nP, 0, , 0, 2, 4\nP, 1, d, 0, 3, 0\nP, 1, e");
  g_autofree char *dump = fnl_test_dump_session (session, FNL_DUMP_MEMORY | FNL_DUMP_PROBLEMS);

  g_assert_cmpstr (
      dump, ==,
      "memory none o3de sums\n heap Device device 5000000003/5000000003/0\n heap Host host 2/2/0\n"
      " pool P device heap 0 5000000003/5000000003/0 dedicated 0 nan\n pool P host heap 1 2/2/0 dedicated 0 nan\n"
      " image 'a, b,c' pool 0 size 5000000000 flags 65 nan\n buffer '' pool 1 size 2 flags 4 nan\n"
      " buffer 'd' pool 0 size 3 flags 0 nan\nloss truncated x1\n");
}

/* The name "a, b" in tables whose columns were moved or added to. */
static void
test_memory_columns (void)
{
  static const char *const tables[] = {
    "Flags,Byte Size,Allocation Type,Allocation Name,Memory Type,Pool Name\n7,64,0,a, b,1,P\n",
    "Flags,Byte Size,Allocation Type,Allocation Name,Memory Type,Pool Name\n64,0, b,a,1,P,7\n",
    "Pool Name,Memory Type,Allocation Name,Allocation Type,Byte Size,Flags,Note\nP,1,a, b,0,64,7,x\n",
    "Pool Name,Memory Type,Allocation Name,Allocation Type,Byte Size,Flags,Note\nP,1,a, b,0,64,7,\n",
    "Pool Name,Memory Type,Allocation Name,Allocation Type,Byte Size,Flags,Note\nP,1,a, b,0,64,x,7\n",
    "Id,Pool Name,Memory Type,Allocation Name,Allocation Type,Byte Size,Flags\n9,P,1,a, b,0,64,7\n",
  };
  g_autoptr (FnlSession) plain = fnl_test_decode_text (MEMORY "P, 1, a, b, 0, 64, 7\n");

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    {
      g_autoptr (FnlSession) session = fnl_test_decode_text (tables[i]);

      fnl_test_assert_same_session (plain, session, FNL_DUMP_ALL);
    }
}

static void
test_memory_samples (void)
{
  g_autoptr (FnlSession) plain = fnl_test_load_sample ("captures/o3de/example-gpu-memory.csv");
  g_autoptr (FnlSession) moved = fnl_test_load_sample ("verdicts/o3mem-column-order.csv");
  g_autoptr (FnlSession) added = fnl_test_load_sample ("verdicts/o3mem-extra-column.csv");

  if (plain == NULL)
    return;

  fnl_test_assert_same_session (plain, moved, FNL_DUMP_ALL);
  fnl_test_assert_same_session (plain, added, FNL_DUMP_ALL);
}

static void
test_comma_sample (void)
{
  g_autoptr (FnlSession) session = fnl_test_load_sample ("verdicts/comma-in-gpu-name.csv");

  if (session == NULL)
    return;

  g_assert_cmpstr (fnl_paged_array_at (&session->frame_stats.metadata, FnlKeyValue, 2)->value, ==,
                   "llvmpipe (LLVM 15.0.6, 256 bits)");
  g_assert_cmpstr (fnl_paged_array_at (&session->frame_stats.metadata, FnlKeyValue, 4)->key, ==,
                   "kernel");
  g_assert_cmpstr (fnl_paged_array_at (&session->frame_stats.metadata, FnlKeyValue, 4)->value, ==,
                   "6.18");
}

void
add_csv_reader_tests (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/csv/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }

  g_test_add_func ("/csv/presentmon/swap-chains", test_swap_chains);
  g_test_add_func ("/csv/presentmon/odd-swap-chains", test_odd_swap_chains);
  g_test_add_func ("/csv/mangohud/comma-sample", test_comma_sample);
  g_test_add_func ("/csv/memory", test_memory);
  g_test_add_func ("/csv/memory-columns", test_memory_columns);
  g_test_add_func ("/csv/memory-samples", test_memory_samples);
  g_test_add_func ("/csv/failures", test_failures);
  g_test_add_func ("/csv/limits", test_limits);
}
