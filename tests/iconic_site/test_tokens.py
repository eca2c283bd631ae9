from io import StringIO

import pytest
from django.contrib.auth import get_user
from django.core.management import call_command

from iconic_site.accounts.tokens import local_token, make_token, owner_of
from iconic_site.models import Token
from pipeline.errors import UserError
from pipeline.storage.logs import redact

pytestmark = pytest.mark.django_db


def command(*arguments):
    printed = StringIO()
    call_command("token", *arguments, stdout=printed)
    return printed.getvalue()


def test_token_is_shown_once_and_stored_nowhere(researcher_client):
    made = researcher_client.post("/account/tokens/", {"name": "<b>laptop"})
    token = made.context["new_token"]
    assert token in made.text
    assert "no-store" in made["Cache-Control"]
    assert owner_of(token) == get_user(researcher_client)
    later = researcher_client.get("/account/").text
    assert "&lt;b&gt;laptop" in later
    assert token not in later + str(list(Token.objects.values()))
    assert token[7:] not in redact(f"Bad header: 'Token {token}'")


@pytest.mark.parametrize("name", [" ", "x" * 101])
def test_token_needs_a_name(admin_client, name):
    assert (
        "Give the token a name"
        in admin_client.post("/account/tokens/", {"name": name}, follow=True).text
    )
    assert not Token.objects.exists()


def test_researchers_see_and_revoke_only_their_own(admin_user, admin_client, researcher_client):
    tokens = [
        make_token(admin_user, "Training"),
        *(make_token(get_user(researcher_client), "Mine") for _ in "12"),
    ]
    addresses = [f"/account/tokens/{one.pk}/revoke/" for one in Token.objects.order_by("pk")]
    assert "Training" not in researcher_client.get("/account/").text
    for client, address in zip(
        [researcher_client, researcher_client, admin_client], addresses, strict=True
    ):
        client.post(address)
    assert [owner_of(token) for token in tokens] == [admin_user, None, None]


def test_token_follows_its_owners_role_and_dies_with_them(admin_client, researcher_client):
    owner = get_user(researcher_client)
    token, address = make_token(owner, "Mine"), f"/account/colleagues/{owner.pk}/"
    assert not owner_of(token).is_superuser
    admin_client.post(address, {"action": "admin"})
    assert owner_of(token).is_superuser
    admin_client.post(address, {"action": "remove"})
    assert owner_of(token) is None


def test_token_outlasts_a_new_password_but_not_a_reset(admin_client, researcher_client):
    owner = get_user(researcher_client)
    token = make_token(owner, "laptop")
    owner.set_password("short red bridge")
    owner.save()
    assert owner_of(token) == owner
    admin_client.post(f"/account/colleagues/{owner.pk}/", {"action": "reset"})
    assert owner_of(token) is None


def test_using_a_token_again_writes_nothing(admin_user, django_assert_num_queries):
    token = make_token(admin_user, "Training")
    owner_of(token)
    assert Token.objects.get().last_used
    with django_assert_num_queries(1):
        owner_of(token)


def test_command_makes_lists_and_revokes_on_a_fresh_site():
    (token,) = command("--name", "=Training").splitlines()
    assert owner_of(token).is_superuser
    _, row = command("--list").splitlines()
    number, user, name, *_ = row.split(",")
    assert (user, name) == ("admin", "'=Training")
    command("--revoke", number)
    assert owner_of(token) is None
    with pytest.raises(UserError, match="No token has the id"):
        command("--revoke", number)
    with pytest.raises(UserError, match="Nobody here"):
        command("--user", "ada")


def test_local_token_is_the_same_until_it_is_revoked():
    first = local_token()
    assert command("--local").split() == [first]
    Token.objects.get().delete()
    assert owner_of(local_token()).is_superuser
    assert owner_of(first) is None
