"""A TCP relay on loopback that delays what passes, and cuts its connections on request."""

from __future__ import annotations

import asyncio
import sys
import threading
import time


class Relay:
    def __init__(self, to_port: int, round_trip_seconds: float = 0) -> None:
        self.to_port, self.delay = to_port, round_trip_seconds / 2
        self.open: set[asyncio.StreamWriter] = set()
        self.loop = asyncio.new_event_loop()
        server = self.loop.run_until_complete(asyncio.start_server(self.serve, "127.0.0.1", 0))
        self.port: int = server.sockets[0].getsockname()[1]
        threading.Thread(target=self.loop.run_forever, daemon=True).start()

    def cut(self) -> None:
        def abort() -> None:
            for writer in list(self.open):
                writer.transport.abort()

        self.loop.call_soon_threadsafe(abort)

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            answers, questions = await asyncio.open_connection("127.0.0.1", self.to_port)
        except OSError:
            writer.close()
            return
        self.open |= {writer, questions}
        await asyncio.gather(self.carry(reader, questions), self.carry(answers, writer))
        self.open -= {writer, questions}

    async def carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # Reading goes on while earlier bytes wait, so the delay costs no bandwidth.
        waiting: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue(64)

        async def take() -> None:
            try:
                while data := await reader.read(1 << 18):
                    await waiting.put((time.monotonic() + self.delay, data))
            except OSError:
                pass
            await waiting.put((0, b""))

        taking = asyncio.create_task(take())
        try:
            while (item := await waiting.get())[1]:
                await asyncio.sleep(item[0] - time.monotonic())
                writer.write(item[1])
                await writer.drain()
        except OSError:
            pass
        taking.cancel()
        writer.close()


if __name__ == "__main__":
    # Given a port and the seconds of a round trip, it prints its own port and relays until its input ends.
    print(Relay(int(sys.argv[1]), float(sys.argv[2])).port, flush=True)
    sys.stdin.read()
