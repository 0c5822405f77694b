server:
  start: python3 table.py
  env: { CHANGE: eager }
ready: { path: /health }
requests:
  - path: /
