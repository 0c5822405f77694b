server:
  start: node changes.cjs
  env: { CHANGE: traced-searches }
ready: { path: /health }
requests:
  - { path: /, weight: 4 }
  - { path: /pay, weight: 1 }
