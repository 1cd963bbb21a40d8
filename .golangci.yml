version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilerr, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofumpt, gci]
  settings:
    gofumpt:
      module-path: nightshift
    gci:
      sections: [standard, default, localmodule]
