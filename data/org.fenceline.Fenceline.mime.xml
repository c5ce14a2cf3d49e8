<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-fenceline-trace">
    <comment>Fenceline recording</comment>
    <icon name="org.fenceline.Fenceline"/>
    <glob pattern="*.fnl" weight="60"/>
  </mime-type>
  <mime-type type="application/x-unreal-trace">
    <comment>Unreal Engine trace</comment>
    <icon name="org.fenceline.Fenceline"/>
    <glob pattern="*.utrace"/>
  </mime-type>
  <mime-type type="application/x-perfetto-trace">
    <comment>Perfetto trace</comment>
    <icon name="org.fenceline.Fenceline"/>
    <glob pattern="*.pftrace"/>
    <glob pattern="*.perfetto-trace"/>
  </mime-type>
  <mime-type type="application/x-chrome-trace+json">
    <comment>Chrome trace</comment>
    <sub-class-of type="application/json"/>
    <icon name="org.fenceline.Fenceline"/>
    <glob pattern="*.trace.json"/>
    <glob pattern="*.traceevents"/>
  </mime-type>
</mime-info>
