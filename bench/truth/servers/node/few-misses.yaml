server:
  start: node changes.cjs
  env: { CHANGE: few-misses }
ready: { path: /health }
requests:
  - { path: /, weight: 199 }
  - { path: /report, weight: 1 }
