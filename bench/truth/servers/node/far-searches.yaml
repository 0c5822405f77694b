server:
  start: node changes.cjs
  env: { CHANGE: far-searches }
ready: { path: /health }
requests:
  - { path: /, weight: 4 }
  - { path: /pay, weight: 1 }
