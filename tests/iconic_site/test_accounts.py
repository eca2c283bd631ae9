from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.test import Client
from django.utils import timezone

from evaluation.models import Rater, Study
from iconic_site.accounts.links import admin_login_link, digest, issue, unused
from iconic_site.models import LoginLink

pytestmark = pytest.mark.django_db

NEW_COLLEAGUE = {"username": "new", "password1": "tall grey tower", "password2": "tall grey tower"}


def path_of(link):
    return urlsplit(link).path


def test_login_link_works_once(client):
    link = path_of(admin_login_link())
    client.post(link)
    assert get_user(client).is_superuser

    stranger = Client()
    assert stranger.post(link).status_code == 410
    assert not get_user(stranger).is_authenticated


def test_previewing_a_login_link_does_not_spend_it(client):
    link = path_of(admin_login_link())
    client.get(link)
    assert not get_user(client).is_authenticated
    assert client.post(link).status_code == 302


def test_expired_link_lets_nobody_in(client, admin_user):
    assert client.post(path_of(issue(timedelta(seconds=-1), admin_user))).status_code == 410


def test_built_in_admin_has_no_password():
    admin_login_link()
    assert not User.objects.get().has_usable_password()


@pytest.mark.parametrize("role", ["researcher", "admin"])
def test_invited_colleague_joins_in_their_role(admin_client, client, role):
    link = path_of(admin_client.post("/account/invite/", {"role": role}).context["link"])
    client.post(link, NEW_COLLEAGUE)
    colleague = get_user(client)
    assert (colleague.is_staff, colleague.is_superuser) == (True, role == "admin")
    assert Client().post(link, NEW_COLLEAGUE | {"username": "second"}).status_code == 410


def test_weak_password_leaves_the_invitation_unspent(client):
    link = path_of(issue(timedelta(days=1)))
    weak = client.post(link, NEW_COLLEAGUE | {"password1": "password", "password2": "password"})
    assert b"too common" in weak.content
    assert client.post(link, NEW_COLLEAGUE).status_code == 302


def test_colleague_cannot_take_the_built_in_admins_name(client):
    client.post(path_of(issue(timedelta(days=1))), NEW_COLLEAGUE | {"username": "admin"})
    admin_login_link()
    assert not get_user(client).is_superuser


def test_removed_colleague_is_logged_out(admin_client, researcher_client):
    colleague = get_user(researcher_client)
    admin_client.post(f"/account/colleagues/{colleague.pk}/", {"action": "remove"})
    assert researcher_client.get("/").url.startswith("/login/")


def test_removed_colleagues_name_is_free_and_their_link_is_void(admin_client, client):
    client.post(path_of(issue(timedelta(days=1))), NEW_COLLEAGUE)
    first = get_user(client)
    link = issue(timedelta(days=1), first)
    admin_client.post(f"/account/colleagues/{first.pk}/", {"action": "remove"})
    assert client.post(path_of(link)).status_code == 410
    client.post(path_of(issue(timedelta(days=1))), NEW_COLLEAGUE)
    assert get_user(client).username == first.username


def test_admin_cannot_remove_themselves(admin_client, admin_user):
    response = admin_client.post(f"/account/colleagues/{admin_user.pk}/", {"action": "remove"})
    assert response.status_code == 404


def test_a_name_logs_in_whatever_its_letter_case(client):
    User.objects.create_user("Zoë", password="tall grey tower", is_staff=True)
    assert "do not match" in client.post("/login/", {"username": "zoë", "password": "no"}).text
    client.post("/login/", {"username": "ZOË", "password": "tall grey tower"})
    assert get_user(client).username == "Zoë"


def test_guessing_one_password_is_stopped_but_classmates_are_not(client):
    def attempt(name):
        return client.post("/login/", {"username": name, "password": "guess"}).status_code

    assert [attempt("admin") for _ in range(11)] == [200] * 10 + [429]
    assert {attempt(f"student{n}") for n in range(40)} == {200}


NEW_PASSWORD = {"new_password1": "short red bridge", "new_password2": "short red bridge"}


@pytest.fixture
def grace():
    """A second admin, with her own browser."""
    user = User.objects.create_superuser("grace", password="tall grey tower")
    user.client = Client()
    user.client.force_login(user)
    return user


def invitation_from(client):
    return path_of(client.post("/account/invite/", {"role": "admin"}).context["link"])


def change(admin_client, colleague, action):
    return admin_client.post(f"/account/colleagues/{colleague.pk}/", {"action": action})


def works(link):
    return Client().get(link).status_code == 200


@pytest.mark.parametrize("name", ["Zoë", "zoë", "ZOË", "Zoe\u0308", "\uff3aoë", " Zoë "])
def test_taken_username_is_refused_in_any_spelling(client, name):
    User.objects.create_user("Zoë")
    link = path_of(issue(timedelta(days=1)))
    assert "has that name already" in client.post(link, NEW_COLLEAGUE | {"username": name}).text
    assert client.post(link, NEW_COLLEAGUE).status_code == 302


@pytest.mark.parametrize("same", ["name", "link"])
def test_of_people_who_race_for_one_name_or_link_one_joins(transactional_db, admin_user, same):
    links = [path_of(issue(timedelta(days=1))) for _ in range(4)]
    names = ["ada", "ada", "Ada", "ADA"]
    if same == "link":
        links, names = links[:1] * 4, "abcd"

    def join(link, name):
        try:
            return Client().post(link, NEW_COLLEAGUE | {"username": name}).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        statuses = list(pool.map(join, links, names))
    assert sorted(statuses) == ([200, 200, 200, 302] if same == "name" else [302, 410, 410, 410])
    assert User.objects.count() == 2


@pytest.mark.parametrize("action", ["remove", "researcher", "reset"])
def test_every_way_back_in_dies_with_an_admins_power(admin_client, grace, action):
    ada = User.objects.create_user("ada", is_staff=True)
    hers = [
        invitation_from(grace.client),
        path_of(change(grace.client, ada, "reset").context["link"]),
        path_of(issue(timedelta(days=1))),  # as the first release made them
    ]
    other = invitation_from(admin_client)
    labeller = Study.objects.create(name="Mine").raters.create(
        recruited="admin", participant="grace"
    )
    assert all(map(works, hers))
    change(admin_client, grace, action)
    change(admin_client, grace, "admin")
    assert not any(map(works, hers))
    assert works(other)
    assert Rater.objects.get().token != labeller.token


def test_changing_a_password_revokes_ones_links_and_says_so(grace):
    link = invitation_from(grace.client)
    posted = NEW_PASSWORD | {"old_password": "tall grey tower"}
    assert "revoked 1 pending link" in grace.client.post("/account/", posted, follow=True).text
    assert not works(link)


def test_choosing_a_first_password_ends_login_links_but_not_invitations(client):
    spare = path_of(admin_login_link())
    client.post(path_of(admin_login_link()))
    invitation = invitation_from(client)
    client.post("/account/", NEW_PASSWORD)
    assert (works(spare), works(invitation)) == (False, True)


def test_reset_link_lets_nobody_in_without_a_new_password(admin_client, client, grace):
    link = path_of(change(admin_client, grace, "reset").context["link"])
    assert grace.client.get("/").url.startswith("/login/")
    assert "Choose a new password" in client.post(link).text
    assert not get_user(client).is_authenticated
    client.post(link, NEW_PASSWORD)
    assert get_user(client) == grace
    assert Client().login(username="grace", password="short red bridge")
    assert not works(link)


def test_reset_link_dies_with_the_next_reset_or_a_password_set_elsewhere(admin_client, grace):
    first, second = (path_of(change(admin_client, grace, "reset").context["link"]) for _ in "12")
    assert (works(first), works(second)) == (False, True)
    grace.set_password("short red bridge")  # as `iconic changepassword` does
    grace.save()
    assert not works(second)


def test_pending_links_are_listed_for_admins_and_can_be_revoked(admin_client, researcher_client):
    link = invitation_from(admin_client)
    page = admin_client.get("/account/").text
    assert "Invitation for an admin" in page
    assert link not in page
    assert "Invitation" not in researcher_client.get("/account/").text
    admin_client.post(f"/account/links/{LoginLink.objects.get().pk}/revoke/")
    assert not works(link)


@pytest.mark.django_db(transaction=True, reset_sequences=True)
@pytest.mark.parametrize(
    ("history", "kept"),
    [
        ("", {"reset", "researcher", "admin"}),
        ("demotion", {"reset", "researcher"}),
        ("removal", {"reset"}),
    ],
)
def test_first_releases_links_are_kept_if_nobody_could_misuse_them(history, kept):
    cleared = User.objects.create_superuser("cleared")
    done = User.objects.create_user("done", password="x", is_superuser=history != "demotion")
    if history == "removal":
        User.objects.create_superuser("gone").delete()
    links = {
        "reset": {"user_id": cleared.pk},
        "outdated": {"user_id": done.pk},
        "researcher": {},
        "admin": {"makes_admin": True},
    }
    old = MigrationExecutor(connection).migrate([("iconic_site", "0005_several_photos")])
    for token, fields in links.items():
        old.apps.get_model("iconic_site", "LoginLink").objects.create(
            digest=digest(token), expires=timezone.now() + timedelta(days=1), **fields
        )
    call_command("migrate", verbosity=0)
    assert {token for token in links if unused(token)} == kept
    assert unused("reset").get().sets_password


def test_a_link_that_cannot_work_elsewhere_says_so(admin_client, settings):
    warning = "works only on this machine"
    assert warning in admin_client.post("/account/invite/").text
    settings.PUBLIC_URL = "https://study.example.org"
    assert warning not in admin_client.post("/account/invite/").text
