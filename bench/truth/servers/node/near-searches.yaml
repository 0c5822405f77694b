server:
  start: node changes.cjs
  env: { CHANGE: near-searches }
ready: { path: /health }
requests:
  - { path: /, weight: 4 }
  - { path: /pay, weight: 1 }
