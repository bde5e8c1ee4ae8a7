"""Runs a stage as a Slurm job, through submitit."""

import logging
import os
import subprocess
import sys
import time

from harkje.errors import HarkjeError
from harkje.extras import require_extra
from harkje.recipe.config import SlurmSettings
from harkje.recipe.stages import TRAINING
from harkje.recipe.work import IN_JOB, Work

POLL_SECONDS = 2
log = logging.getLogger("harkje")


def run_as_job(work: Work, number: int, settings: SlurmSettings) -> None:
    """Wait for a job in which `harkje run` does this one stage. The job ends when this run is interrupted."""
    require_extra("slurm", "the setting slurm")
    import submitit
    from submitit.core.utils import UncompletedJobError

    nodes, processes = (settings.nodes, max(settings.gpus, settings.processes)) if number in TRAINING else (1, 1)
    arguments = ["-m", "harkje", "run", str(work.recipe), "--work", str(work.folder), "--force"]
    arguments += ["--stage", str(number), "--stop-stage", str(number)]
    options = {"gpus-per-node": min(settings.gpus, processes)} if settings.gpus else {}
    try:
        executor = submitit.SlurmExecutor(work.folder / "log" / "slurm")
        executor.update_parameters(
            job_name=f"harkje-{number}",
            partition=settings.partition,
            time=settings.minutes,
            nodes=nodes,
            ntasks_per_node=1,
            cpus_per_task=settings.cpus,
            additional_parameters=options | settings.options,
        )
        job = executor.submit(_on_each_node, arguments, processes)
    except (RuntimeError, UncompletedJobError) as error:
        raise HarkjeError(f"Slurm took no job; check the setting slurm ({error})") from None
    log.info("Slurm job %s logs to %s", job.job_id, job.paths.stderr)
    try:
        while not job.done():
            time.sleep(POLL_SECONDS)
        failed = any(job.results())
    except UncompletedJobError:
        failed = True
    finally:
        job.cancel(check=False)
    if failed:
        raise HarkjeError("the Slurm job failed; mend what its log says, and run again to resume", job.paths.stderr)


def _on_each_node(arguments: list[str], processes: int) -> int:
    import submitit

    job = submitit.JobEnvironment()
    if job.num_nodes * processes > 1:
        meeting = f"--rdzv-endpoint={job.hostnames[0]}:{20000 + int(job.job_id) % 20000}"
        sizes = [f"--nnodes={job.num_nodes}", f"--nproc-per-node={processes}"]
        where = ["--rdzv-backend=c10d", meeting] if job.num_nodes > 1 else ["--standalone"]
        arguments = ["-m", "torch.distributed.run", *sizes, *where, *arguments]
    return subprocess.run([sys.executable, *arguments], env=os.environ | {IN_JOB: "1"}).returncode
