server:
  start: node changes.cjs
  env: { CHANGE: serial-calls }
ready: { path: /health }
requests:
  - { path: /, weight: 199 }
  - { path: /report, weight: 1 }
