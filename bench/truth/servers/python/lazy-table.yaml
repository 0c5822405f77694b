server:
  start: python3 table.py
  env: { CHANGE: lazy }
ready: { path: /health }
requests:
  - path: /
