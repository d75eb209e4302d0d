version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nilerr
    - nolintlint
    - unconvert
    - usestdlibvars
  settings:
    depguard:
      rules:
        gateway:
          files: ["${config-path}/gateway/**"]
          deny:
            - &reserver { pkg: github.com/onsale/onsale/reserver, desc: only cmd and internal wire the stages together }
            - &writer { pkg: github.com/onsale/onsale/writer, desc: only cmd and internal wire the stages together }
        reserver:
          files: ["${config-path}/reserver/**"]
          deny:
            - &gateway { pkg: github.com/onsale/onsale/gateway, desc: only cmd and internal wire the stages together }
            - *writer
        writer:
          files: ["${config-path}/writer/**"]
          deny: [*gateway, *reserver]
        shared:
          files: ["${config-path}/shared/**"]
          deny:
            - *gateway
            - *reserver
            - *writer
            - { pkg: github.com/onsale/onsale/admin, desc: imports point toward shared }
        shared-outside-tests: # tests get their servers from internal
          files: ["${config-path}/shared/**", "!$test"]
          deny:
            - { pkg: github.com/onsale/onsale/internal, desc: imports point toward shared }
        sale:
          files: ["${config-path}/shared/sale/**"]
          deny:
            - { pkg: database/sql$, desc: the rules do no I/O }
            - { pkg: net/http, desc: the rules do no I/O }
            - { pkg: github.com/jackc, desc: the rules do no I/O }
            - { pkg: github.com/labstack, desc: the rules do no I/O }
            - { pkg: github.com/nats-io, desc: the rules do no I/O }
            - { pkg: github.com/redis, desc: the rules do no I/O }
    misspell:
      ignore-rules: [cancelled]
  exclusions:
    presets: [std-error-handling]
    paths: ['_gen(_test)?\.go$']

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/onsale/onsale]
  exclusions:
    paths: ['_gen(_test)?\.go$']

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
