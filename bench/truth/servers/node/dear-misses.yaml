server:
  start: node changes.cjs
  env: { CHANGE: dear-misses }
ready: { path: /health }
requests:
  - path: /items/${random:1-60000}
