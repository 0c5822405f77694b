server:
  start: node changes.cjs
  env: { CHANGE: unclosed-files }
ready: { path: /health }
requests:
  - path: /
