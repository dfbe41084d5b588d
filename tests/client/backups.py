"""Backs a stack's store up and restores it, as docs/upgrading.md says, while its clients run on."""

import asyncio
import shutil
import signal


async def back_up(stack, folder):
    await _copy_while_stopped(stack, stack.data_dir.nats_store(1, 1), folder)


async def restore(stack, folder):
    await _copy_while_stopped(stack, folder, stack.data_dir.nats_store(1, 1))


async def _copy_while_stopped(stack, source, target):
    await asyncio.to_thread(stack.stop_all, signal.SIGTERM)
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target)
    await asyncio.to_thread(stack.start_all)
