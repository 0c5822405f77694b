server:
  build: go build lock.go
  start: ./lock
  env: { WORK: hash, CHANGE: lock }
ready: { path: /health }
requests:
  - path: /
