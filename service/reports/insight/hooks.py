from datetime import timedelta

from service.platform.jobs.queue import every
from service.reports.insight.refreshing import catch_up_on_latest

every(timedelta(seconds=10))(catch_up_on_latest)
