formats_sources += files(
  'fnl-packet-batch.c',
  'fnl-perfetto-annotations.c',
  'fnl-perfetto-clocks.c',
  'fnl-perfetto-event.c',
  'fnl-perfetto-format.c',
  'fnl-perfetto-gpu-counters.c',
  'fnl-perfetto-gpu.c',
  'fnl-perfetto-kernel.c',
  'fnl-perfetto-packet.c',
  'fnl-perfetto-sequence.c',
  'fnl-perfetto-tracks.c',
  'fnl-protobuf.c',
)
