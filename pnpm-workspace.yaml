packages: ["packages/*", "services/*", "bench", "examples", "scripts", "tests"]
allowBuilds:
  "@bufbuild/buf": false
  cpu-features: false
  esbuild: false
  protobufjs: false
  ssh2: false
