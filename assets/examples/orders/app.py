"""A small shop, with its orders in PostgreSQL and its sessions in Redis."""

from __future__ import annotations

import functools
import os
import secrets
import time

import psycopg2
import redis
from flask import Flask, abort, request

PAYMENT_SECONDS = 0.01

app = Flask(__name__)
sessions = redis.Redis.from_url(os.environ["REDIS_URL"])


@functools.cache
def database() -> psycopg2.extensions.connection:
    connection = psycopg2.connect(os.environ["DATABASE_URL"])
    connection.autocommit = True
    return connection


def query(statement: str, *values: object) -> tuple | None:
    with database().cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchone()


def current_user() -> str:
    token = request.headers.get("Authorization", "").removeprefix("Bearer ")
    return (sessions.get(token) or abort(401)).decode()


@app.get("/health")
def health() -> str:
    query("select 1")
    return "ok"


@app.post("/login")
def log_in() -> dict:
    token = secrets.token_hex(16)
    sessions.set(token, request.json["user"])
    return {"token": token}


@app.get("/orders/<int:number>")
def read_order(number: int) -> dict:
    current_user()
    item, count = query(
        "select item, count from orders where id = %s", number
    ) or abort(404)
    return {"item": item, "count": count}


@app.post("/orders")
def place_order() -> tuple[dict, int]:
    order = (
        current_user(),
        request.json["reference"],
        request.json["item"],
        request.json["count"],
    )
    # Stands for a call to a payment provider, during which this worker serves nobody else.
    time.sleep(PAYMENT_SECONDS)
    (number,) = query(
        "insert into orders values (default, %s, %s, %s, %s) returning id", *order
    )
    return {"id": number}, 201
