server:
  start: node records.cjs
services:
  redis:
ready: { path: /health }
requests:
  - path: /
