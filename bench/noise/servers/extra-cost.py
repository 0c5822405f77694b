"""Spins for $extra_us on each request."""

import asyncio
import os
import time

EXTRA_NANOSECONDS = int(os.environ["extra_us"]) * 1000
BODY = b'{"message":"Hello, World!"}'
RESPONSE = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(BODY), BODY)


async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while line := await reader.readline():
        if line == b"\r\n":
            end = time.perf_counter_ns() + EXTRA_NANOSECONDS
            while time.perf_counter_ns() < end:
                pass
            writer.write(RESPONSE)
    writer.close()


async def main() -> None:
    server = await asyncio.start_server(
        serve, "0.0.0.0", int(os.environ["PORT"]), backlog=1024
    )
    await server.serve_forever()


asyncio.run(main())
