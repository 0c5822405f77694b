server:
  start: python3 steps.py
  env: { HOOK_SHARE: 0.005 }
ready: { path: /health }
requests:
  - path: /
