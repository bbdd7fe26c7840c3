"""Ends a Locust run on a condition, since --run-time may pass before a slow machine has done anything.

$UNTIL is a JSON object that gives the least count of operations for each name. The results go to the file $RESULTS.
"""
import json
import os
import pathlib

import gevent
from locust import events


@events.init.add_listener
def watch(environment, **_):
    def counts():
        return {entry.name: entry.num_requests for entry in environment.stats.entries.values()}

    def stop_when_done():
        while any(counts().get(name, 0) < least for name, least in json.loads(os.environ["UNTIL"]).items()):
            gevent.sleep(0.05)
        environment.runner.quit()

    def write_results(**_):
        failures = [{"method": row.method, "name": row.name, "error": str(row.error), "occurrences": row.occurrences}
                    for row in environment.stats.errors.values()]
        exceptions = [row["msg"] for row in environment.runner.exceptions.values()]
        pathlib.Path(os.environ["RESULTS"]).write_text(
            json.dumps({"counts": counts(), "failures": failures, "exceptions": exceptions}))

    if "UNTIL" in os.environ:  # or this is a worker
        gevent.spawn(stop_when_done)
        events.quitting.add_listener(write_results)
