server:
  build: go build lock.go
  start: ./lock
  env: { WORK: hash }
ready: { path: /health }
requests:
  - path: /
