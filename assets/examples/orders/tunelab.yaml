# An ordinary web service. Try it with: tunelab compare --server . --knob workers=1,4

name: orders

server:
  ignore: [.venv, __pycache__]
  packages:
    debian: [python3, python3-venv]
    amazon: [python3]
  build: |
    python3 -m venv .venv
    .venv/bin/pip install --requirement requirements.txt
  start: .venv/bin/gunicorn app:app --bind 0.0.0.0:$PORT --workers $workers --preload

services:
  postgres:
    setup: psql --set ON_ERROR_STOP=1 --file schema.sql
  redis:

knobs:
  workers: [1, 2, 4, 8]

ready:
  path: /health
  body: ok

login:
  path: /login
  body: { user: ada }

headers:
  Authorization: Bearer ${login:token}

requests:
  - name: read an order
    path: /orders/${random:1-1000}
    weight: 4
  - name: place an order
    method: POST
    path: /orders
    body:
      reference: new-${sequence}
      item: ${pick:tea,coffee,cocoa}
      count: ${random:1-5}
    expect: { status: 201 }
