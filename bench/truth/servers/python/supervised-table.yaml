server:
  start: python3 table.py
  env: { CHANGE: supervised }
ready: { path: /health }
requests:
  - path: /
