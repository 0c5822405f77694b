server:
  start: python3 steps.py
  env: { TABLE: eager }
ready: { path: /health }
requests:
  - path: /
