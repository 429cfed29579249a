import asyncio
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import psutil
import pytest

from app.batch.pipeline import run_batch
from app.batch.summarize_task import SummarizeTask
from tests.batch.records import build_record, run_batch_command, write_records

pytest.importorskip("distributed")


def test_a_cluster_that_loses_a_worker_writes_what_one_machine_does(tmp_path):
    from distributed import Client

    from app.records.dask_pool import DaskWorkerPool, start_local_cluster

    input_path = write_records(tmp_path / "in.jsonl", [*map(build_record, range(900)), {"id": "broken"}])
    local_output, cluster_output = tmp_path / "alone.jsonl", tmp_path / "together.jsonl"
    assert run_batch_command(input_path, local_output, "--model", "random").returncode == 0

    def get_listening_addresses():
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return {
            connection.laddr
            for process in processes
            for connection in process.net_connections()
            if connection.status == psutil.CONN_LISTEN
        }

    before = get_listening_addresses()
    with start_local_cluster(2) as cluster, Client(cluster, set_as_default=False) as client:
        assert {address.ip for address in get_listening_addresses() - before} == {"127.0.0.1"}
        assert cluster.scheduler_address.startswith("tls://")
        workers_to_kill = [psutil.Process(cluster.workers[0].pid)]

        def kill_once(count):
            if workers_to_kill and cluster_output.exists() and cluster_output.stat().st_size:
                workers_to_kill.pop().kill()

        task = SummarizeTask({"model": "random"})
        run_batch(
            str(input_path),
            str(cluster_output),
            task,
            lambda: nullcontext(DaskWorkerPool(client)),
            on_progress=kill_once,
        )

    assert not workers_to_kill
    assert cluster_output.read_bytes() == local_output.read_bytes()


def test_the_command_starts_its_own_cluster(tmp_path):
    input_path = write_records(tmp_path / "in.jsonl", map(build_record, range(3)))
    process_result = run_batch_command(input_path, "-", "--dask", "--sentences", "1")
    assert process_result.stderr == "Summarised 3 of 3 records.\n"
    assert process_result.stdout.count('"summary":"The river rose by') == 3


def test_a_cluster_that_does_not_shut_down_is_abandoned(monkeypatch):
    from app.records import dask_pool

    monkeypatch.setattr(dask_pool, "CLUSTER_SECONDS", 0.2)
    release = threading.Event()
    with dask_pool.start_local_cluster(0) as cluster:
        close_cluster = cluster._close

        async def close_after_release():
            await asyncio.to_thread(release.wait)
            await close_cluster()

        cluster._close = close_after_release
    assert cluster.status.name == "running"
    release.set()
    cluster.close()


def test_a_broken_tls_connection_leaves_the_other_connections_of_its_thread_open():
    from app.records.cluster_security import ClusterSecurity

    security = ClusterSecurity.temporary()
    server_context = security.get_listen_args("scheduler")["ssl_context"]
    client_context = security.get_connection_args("client")["ssl_context"]

    def connect_sockets():
        with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as executor:
            accepted = executor.submit(
                lambda: server_context.wrap_socket(listener.accept()[0], server_side=True)
            )
            client = client_context.wrap_socket(socket.create_connection(listener.getsockname()))
            return accepted.result(), client

    def send_until_failure(connection):
        while True:
            connection.send(b"x")

    (broken, killed_peer), (idle, idle_peer) = connect_sockets(), connect_sockets()
    with broken, idle, idle_peer:
        killed_peer.close()
        with pytest.raises(ConnectionError):
            send_until_failure(broken)
        idle.setblocking(False)
        with pytest.raises(ssl.SSLWantReadError):
            idle.recv(1)
