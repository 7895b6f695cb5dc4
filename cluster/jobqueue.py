"""Clusters of batch jobs, through dask-jobqueue."""

import inspect
import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import dask
from distributed import Client, Security

from skewbench.cluster.closed import ClosedScheduler, ClosedWorker
from skewbench.cluster.jobs import QueueSite
from skewbench.cluster.quiet import quiet_cluster
from skewbench.cluster.site import Site
from skewbench.storage.errors import InputError, unknown

QUEUES = {"slurm": "SLURMCluster", "pbs": "PBSCluster", "sge": "SGECluster", "lsf": "LSFCluster"}
WORKER_FLAGS = [
    "--no-dashboard",
    "--worker-class",
    f"{ClosedWorker.__module__}.{ClosedWorker.__name__}",
]


@contextmanager
def queue_cluster(
    kind: str, min_jobs: int, max_jobs: int, options: dict[str, Any]
) -> Iterator[Site]:
    factory = _factory(kind, options)
    section = f"jobqueue.{options.get('config_name') or factory.job_cls.default_config_name()}"

    def configured(key: str) -> Any:
        return dask.config.get(f"{section}.{key}", None)

    with ExitStack() as held:
        shared = (
            options.get("shared_temp_directory") or configured("shared-temp-directory") or os.curdir
        )
        certificate, key = held.enter_context(_throwaway_keys(shared))
        security = _security(certificate, key)
        scheduler = {
            **(configured("scheduler-options") or {}),
            **options.get("scheduler_options", {}),
        }
        flags = options.get("worker_extra_args", configured("worker-extra-args")) or []
        closed: dict[str, Any] = {
            "security": security,
            "protocol": "tls://",
            "scheduler_cls": ClosedScheduler,
            "scheduler_options": _over_tls(scheduler) | {"security": security},
            "worker_extra_args": [*flags, *WORKER_FLAGS],
        }
        try:
            cluster: Any = held.enter_context(quiet_cluster(factory, **options | closed))
        except (ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"[cluster]: {error}") from error
        client = held.enter_context(Client(cluster, security=security, set_as_default=False))
        # dask-jobqueue pastes these paths into a shell script as they are.
        for_script = {"security": _security(shlex.quote(certificate), shlex.quote(key))}

        def new_job(mark: str) -> Any:
            name = f"{options.get('name', 'skewbench')}-{mark}"
            return cluster.job_cls(
                cluster.scheduler_address, name, **cluster.new_spec["options"] | for_script
            )

        yield held.enter_context(closing(QueueSite(client, kind, new_job, min_jobs, max_jobs)))


def _factory(kind: str, options: dict[str, Any]) -> Any:
    try:
        import dask_jobqueue
    except ImportError:
        raise InputError(
            f"A {kind} cluster needs dask-jobqueue: pip install dask-jobqueue"
        ) from None
    factory = getattr(dask_jobqueue, QUEUES[kind])
    classes = (*factory.__mro__, *factory.job_cls.__mro__)
    known = {name for base in classes for name in inspect.signature(base.__init__).parameters}
    if misspelt := options.keys() - known:
        raise InputError(
            f"[cluster]: {unknown('key', min(misspelt), known | {'min_jobs', 'max_jobs'})}"
        )
    submit = factory.job_cls.submit_command.split()[0]
    if not shutil.which(submit):
        raise InputError(
            f"[cluster]: `{submit}` is not on the PATH. "
            f"Run this where {kind.upper()} jobs are submitted."
        )
    return factory


@contextmanager
def _throwaway_keys(shared: str) -> Iterator[tuple[str, str]]:
    """The files of a new certificate and its key, which the jobs can read and no other user."""
    parent = os.path.abspath(os.path.expanduser(os.path.expandvars(shared)))
    try:
        private = tempfile.TemporaryDirectory(prefix=".skewbench-keys-", dir=parent)
    except OSError as error:
        raise InputError(
            f"[cluster]: cannot keep the jobs' keys in {parent}: {error.strerror}. "
            "Set `shared_temp_directory` to a folder that the jobs see too."
        ) from error
    with private as folder:
        made = Security.temporary()
        files = Path(folder, "certificate.pem"), Path(folder, "key.pem")
        for file, content in zip(files, (made.tls_worker_cert, made.tls_worker_key)):
            file.touch(mode=0o600)
            file.write_text(content)
        yield str(files[0]), str(files[1])


def _security(certificate: str, key: str) -> Security:
    parties = ("client", "scheduler", "worker")
    return Security(
        require_encryption=True,
        tls_ca_file=certificate,
        **{f"tls_{party}_cert": certificate for party in parties},
        **{f"tls_{party}_key": key for party in parties},
    )


def _over_tls(scheduler: dict[str, Any]) -> dict[str, Any]:
    addresses = scheduler.keys() & {"host", "contact_address"}
    changed = {
        name: scheduler[name].replace("tcp://", "tls://") for name in addresses if scheduler[name]
    }
    return scheduler | changed | {"protocol": "tls://"}
