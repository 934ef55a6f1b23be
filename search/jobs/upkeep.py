"""The digest, and the care of the queue itself."""

from procrastinate import JobContext
from procrastinate.contrib.django import app

from search import digest
from search.jobs.base import RETRY


@app.periodic(cron="0 7 * * *")
@app.task(retry=RETRY, lock="send_digests")
def send_digests(timestamp: int) -> None:
    digest.send_digests()


@app.periodic(cron="* * * * *")
@app.task(pass_context=True, priority=10)
async def retry_stalled_jobs(context: JobContext, timestamp: int) -> None:
    """Those whose worker was killed."""
    for job in await context.app.job_manager.get_stalled_jobs():
        await context.app.job_manager.retry_job(job)
