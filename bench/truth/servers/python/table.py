"""Each request looks up a row of a 200 MB table. $CHANGE says how the table is held."""

import asyncio
import os
import random

CHANGE = os.environ["CHANGE"]
ROWS, ROW_BYTES = 100_000, 2000
RESPONSE = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"

table = {} if CHANGE == "lazy" else {row: b"x" * ROW_BYTES for row in range(ROWS)}
if CHANGE == "supervised" and os.fork():
    os.wait()
    raise SystemExit(1)


def look_up(row: int) -> None:
    if row not in table:
        table[row] = b"x" * ROW_BYTES
    sum(range(50_000))


async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while await reader.readuntil(b"\r\n\r\n"):
            look_up(random.randrange(ROWS))
            writer.write(RESPONSE)
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


async def main() -> None:
    server = await asyncio.start_server(serve, "0.0.0.0", int(os.environ["PORT"]))
    await server.serve_forever()


asyncio.run(main())
