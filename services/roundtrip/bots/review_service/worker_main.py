"""The program of the review worker. Its argument is the descriptor of its connection."""

import contextlib
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterable
from multiprocessing.connection import Connection

from google.protobuf.message import Message

from roundtrip.bots.review.analysis import review
from roundtrip.bots.review.trades import trade_swings
from roundtrip.bots.review_service.job import Kind, require_result
from roundtrip.refusal import Refused
from roundtrip.v1.bots_pb2 import WeighTradesResponse, WorkerReply
from roundtrip.v1.gateway_pb2 import GetBoardResponse, GetHistoryResponse, GetReviewResponse
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_REVIEW_FAILED
from roundtrip.v1.replay_pb2 import Replay


def main(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with contextlib.suppress(EOFError, OSError):
        while True:
            kind, most_cpu_s, board, count = connection.recv()
            pages = [connection.recv_bytes() for _ in range(count)]
            # Its signal ends the process, whatever that is doing.
            signal.setitimer(signal.ITIMER_PROF, most_cpu_s)
            connection.send_bytes(_reply(kind, board, pages).SerializeToString())
            signal.setitimer(signal.ITIMER_PROF, 0)


def _reply(kind: Kind, board: bytes, pages: Iterable[bytes]) -> WorkerReply:
    began = time.process_time()
    try:
        response = _respond(kind, board, pages).SerializeToString()
    except Refused as refused:
        return WorkerReply(refusal=refused.code)
    except Exception:
        return WorkerReply(refusal=REFUSAL_CODE_REVIEW_FAILED, cause=traceback.format_exc())
    return WorkerReply(response=response, cpu_seconds=time.process_time() - began)


def _respond(kind: Kind, board: bytes, pages: Iterable[bytes]) -> Message:
    replay = Replay(board=GetBoardResponse.FromString(board).board)
    for page in pages:
        replay.updates.extend(GetHistoryResponse.FromString(page).updates)
    require_result(replay.updates[-1].table.phase)
    if kind == "trades":
        return WeighTradesResponse(trades=trade_swings(replay))
    return GetReviewResponse(review=review(replay))


def _exit_with_parent() -> None:
    """The parent writes nothing to this pipe, which closes however the parent ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    main(Connection(int(sys.argv[1])))
