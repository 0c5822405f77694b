server:
  start: node changes.cjs
  env: { CHANGE: plain }
ready: { path: /health }
requests:
  - { path: /, weight: 9 }
  - { path: /report, weight: 1 }
