import pytest
from django.test import Client

from iconic_site.accounts.tokens import make_token


class Api(Client):
    """Sends JSON with a token."""

    def __init__(self, token):
        super().__init__(headers={"Authorization": f"Bearer {token}"})
        self.token = token

    def send(self, method, path, body=None, key=None):
        data = body if isinstance(body, bytes | str) else "" if body is None else self.dumps(body)
        headers = {"Idempotency-Key": key} if key else {}
        return self.generic(method, f"/api/{path}", data, "application/json", headers=headers)

    def dumps(self, body):
        return self._encode_json(body, "application/json")

    def upload(self, *batches):
        """Each batch is a tar."""
        id = self.send("POST", "uploads").json()["id"]
        for number, batch in enumerate(batches):
            assert self.send("PUT", f"uploads/{id}/{number}", batch).status_code == 204
        return {"id": id, "batches": len(batches)}


@pytest.fixture
def api(admin_user):
    return Api(make_token(admin_user, "tests"))
