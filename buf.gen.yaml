version: v2
clean: true
inputs: [{ directory: ., paths: [proto/turnpike] }]
plugins:
  - local: protoc-gen-ts_proto
    out: packages/contracts/gen
    strategy: all
    opt:
      - outputServices=generic-definitions
      - enumsAsLiterals=true
      - removeEnumPrefix=true
      - unrecognizedEnum=false
      - importSuffix=.ts
      - esModuleInterop=true
      - oneof=unions-value
      - forceLong=number
      - useExactTypes=false
      - exportCommonSymbols=false
