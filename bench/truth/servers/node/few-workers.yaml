server:
  start: node jobs.cjs
  env: { JOBS_AT_ONCE: 10 }
services:
  redis:
ready: { path: /health }
requests:
  - path: /
