server:
  start: node changes.cjs
  env: { CHANGE: sleeping-report }
ready: { path: /health }
requests:
  - { path: /, weight: 9 }
  - { path: /report, weight: 1 }
