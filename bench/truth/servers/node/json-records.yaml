server:
  start: node records.cjs
  env: { AS_JSON: 1 }
services:
  redis:
ready: { path: /health }
requests:
  - path: /
