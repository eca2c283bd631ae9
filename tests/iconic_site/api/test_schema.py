"""Schemathesis against our own schema, on a live site that holds some of everything.

Made-up ids and names would all stop at 404, so most requests have real ones put in their place.
For a harder search, set SCHEMA_EXAMPLES to the number of requests for each endpoint.
"""

import os
from collections import defaultdict
from io import BytesIO
from random import Random

import pandas as pd
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from PIL import Image
from schemathesis import GenerationMode, checks

from iconic_client.uploads import send
from iconic_site.accounts.tokens import make_token
from pipeline.imports import sample
from tests.iconic_client.conftest import iconic  # noqa: F401
from tests.mock_web import picture
from tests.pipeline.imports.conftest import web  # noqa: F401
from tests.support import work_off, write_photos

EXAMPLES = int(os.environ.get("SCHEMA_EXAMPLES", 6))
VOTES = "rater,category,method_a,method_b,choice\n1,kite,ours,base,a\n2,kite,ours,base,tie\n"
BOXES = "file,x0,y0,x1,y1\nboxed.png,0.1,0.1,0.6,0.7\n"
UPLOADS = {
    "upload": [[("ours/fox/1.jpg", picture(1))], [("boxes.csv", BOXES.encode())]],
    "images": [[(f"{model}/1.jpg", picture(n)) for n, model in enumerate(("ours", "base"))]],
    "prompts": [[("prompts.csv", b"id,prompt\n1,A kite\n")]],
    "table": [[("prompts.csv", b"id,prompt\n1,A kite\n")]],
    "votes": [[("votes.csv", VOTES.encode())]],
    "truth": [[("truth.csv", b"category,file\ntulip,1.jpg\n")]],
}
ORDER = ["get", "put", "patch", "post", "delete"]


class Populated:
    def __init__(self, client, folder):
        self.connection, self.random = client._connection, Random(0)
        adding = client.add(write_photos(folder, count=12))
        pictures = [Image.open(BytesIO(picture(n))) for n in range(4)]
        client.add({"boxed.png": pictures[0]}, "spare")
        boxes = client.add_boxes(pd.read_csv(BytesIO(BOXES.encode())))
        runs = client.run("random", "search", categories=["tulip", "sailboat"])
        rating = client.create_study("rating", kind="rating", recruiting="invitation")
        rehearsal = rating.simulate()
        models = {"ours": pictures[:2], "base": pictures[2:]}
        pairs = client.compare(models, prompts=["A kite", "A fox"], name="pairs")
        download = self.connection.post(f"studies/{rehearsal.id}/downloads", {"name": "votes"})
        photos = client.photos().photo_id.tolist()
        self.ids = {
            "studies": [rehearsal.id, rehearsal.id, rating.id, pairs.id],
            "categories": [one["id"] for one in self.connection.items("categories")],
            "photos": photos,
            "runs": [run.id for run in runs],
            "jobs": client.jobs().id.tolist(),
            "imports": [adding.id],
            "box-imports": [boxes.id],
            "downloads": [download["id"]],
        }
        raters = self.connection.items(f"studies/{rehearsal.id}/raters")
        self.values = {
            "category": ["tulip", "sailboat"],
            "categories": ["tulip", "sailboat"],
            "method": ["random", "search"],
            "methods": ["random", "search"],
            "encoding": [""],
            "file": [""],
            "run": self.ids["runs"],
            "into": self.ids["categories"],
            "like": photos,
            "photos": photos,
        }
        self.in_path = {"rater": [one["id"] for one in raters]}
        self.exports = rehearsal.exports().name.tolist()

    def make_real(self, case):
        choose, kind = self.random.choice, case.path.split("/")[2]
        if kind == "uploads":  # so that made-up files are never read as a list of addresses
            if case.path_parameters:
                case.path_parameters["id"] = self.connection.post("uploads")["id"]
            return
        if self.random.random() < 0.15:
            return
        in_path = self.in_path | {"id": self.ids.get(kind)}
        in_path |= {"name": self.exports} if kind == "studies" else {}
        for name in in_path.keys() & set(case.path_parameters or ()):
            case.path_parameters[name] = choose(in_path[name])
        for fields in (one for one in (case.query, case.body) if isinstance(one, dict)):
            for name, value in fields.items():
                if name in UPLOADS and isinstance(value, dict):
                    fields[name] = send(self.connection, choose(UPLOADS[name]))
                elif name in self.values and value and self.random.random() < 0.8:
                    real = self.values[name]
                    is_list = isinstance(value, list)
                    fields[name] = self.random.choices(real, k=2) if is_list else choose(real)


@pytest.fixture
def site(iconic, web, settings, monkeypatch, tmp_path):  # noqa: F811
    settings.PROLIFIC_API = settings.PROLIFIC_SITE = web.url
    monkeypatch.setenv("HF_ENDPOINT", web.url)
    monkeypatch.setattr(sample, "SAMPLE_PHOTOS", 1)
    web.total = 2
    return Populated(iconic, tmp_path / "photos")


def test_no_request_breaks_the_site_and_no_reply_breaks_the_schema(site, admin_user, caplog):
    token = make_token(admin_user, "schemathesis")
    schema = schemathesis.openapi.from_url(f"{site.connection.url}/api/openapi.json")
    schema.config.generation.update(with_security_parameters=False)  # or most would be 401
    checks.load_all_checks()
    wanted = checks.CHECKS.get_by_names(
        [
            "not_a_server_error",
            "status_code_conformance",
            "content_type_conformance",
            "response_schema_conformance",
        ]
    )
    statuses, failures = defaultdict(set), {}

    def fuzz(operation, mode):
        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=HealthCheck)
        @given(operation.as_strategy(generation_mode=mode))
        def ask(case):
            site.make_real(case)
            reply = case.call(headers={"Authorization": f"Bearer {token}"}, timeout=120)
            statuses[operation.label].add(reply.status_code)
            try:
                case.validate_response(reply, checks=wanted)
            except BaseException as failure:  # so that one does not hide the others
                failures.setdefault(operation.label, str(failure))

        ask()

    operations = [one.ok() for one in schema.get_all_operations()]
    for operation in sorted(operations, key=lambda one: ORDER.index(one.method.lower())):
        fuzz(operation, GenerationMode.POSITIVE)
        if operation.body or operation.query or operation.path_parameters:
            fuzz(operation, GenerationMode.NEGATIVE)
    assert failures == {}

    work_off()
    assert [one.getMessage() for one in caplog.records if one.exc_info] == []
    reached = {label for label, seen in statuses.items() if min(seen) < 300}
    assert len(reached) > 0.7 * len(operations), statuses.keys() - reached
